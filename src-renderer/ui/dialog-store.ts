import { create } from 'zustand'

/** The one dialog that a screen has open. When what opened it is gone, the focus returns to `fallbackId`. */
export function createDialogStore<Dialog>(fallbackId = '') {
  const useStore = create<{ dialog?: Dialog }>(() => ({}))
  let opener: Element | null = null

  function openDialog(dialog: Dialog): void {
    // A menu's item is gone by the time that the dialog closes, but its button is not.
    const menuButton = document.activeElement?.closest('[role=menu]')?.getAttribute('aria-labelledby')
    if (!useStore.getState().dialog) opener = menuButton ? document.getElementById(menuButton) : document.activeElement
    useStore.setState({ dialog })
  }

  function returnFocus(event: Event): void {
    event.preventDefault()
    if (useStore.getState().dialog) return
    const target = opener?.isConnected && opener !== document.body ? opener : document.getElementById(fallbackId)
    if (target instanceof HTMLElement) target.focus()
  }

  const closeDialog = () => useStore.setState({ dialog: undefined })
  const useDialog = () => useStore((state) => state.dialog)
  return { useDialog, openDialog, closeDialog, closing: { onClose: closeDialog, returnFocus } }
}
