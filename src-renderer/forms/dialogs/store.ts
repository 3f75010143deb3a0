import { create } from 'zustand'

export type FormDialog =
  | { kind: 'templates' }
  | { kind: 'remove'; ids: string[] }
  | { kind: 'save-template' | 'improve' | 'schema'; id: string }
  /** With `justSaved`, the template was made from this form a moment ago, and is offered for the others. */
  | { kind: 'read-again'; id: string; template?: string; justSaved?: boolean }

export const useFormDialog = create<{ dialog?: FormDialog }>(() => ({}))

let opener: Element | null = null

export function openDialog(dialog: FormDialog): void {
  // A menu's item is gone by the time that the dialog closes, but its button is not.
  const menuButton = document.activeElement?.closest('[role=menu]')?.getAttribute('aria-labelledby')
  if (!useFormDialog.getState().dialog)
    opener = menuButton ? document.getElementById(menuButton) : document.activeElement
  useFormDialog.setState({ dialog })
}

export function closeDialog(): void {
  useFormDialog.setState({ dialog: undefined })
}

export function returnFocus(event: Event): void {
  event.preventDefault()
  if (!useFormDialog.getState().dialog && opener instanceof HTMLElement) opener.focus()
}
