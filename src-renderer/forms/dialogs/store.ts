import { createDialogStore } from '../../ui/dialog-store.ts'

type FormDialog =
  | { kind: 'templates' }
  | { kind: 'remove'; ids: string[] }
  | { kind: 'save-template' | 'improve' | 'schema'; id: string }
  /** With `justSaved`, the template was made from this form a moment ago, and is offered for the others. */
  | { kind: 'read-again'; id: string; template?: string; justSaved?: boolean }

export const { useDialog, openDialog, closeDialog, closing } = createDialogStore<FormDialog>()
