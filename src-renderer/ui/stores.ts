import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'

/** A store that survives a reload and ends with the window. */
export function createSessionStore<State extends object>(name: string, initial: State) {
  return create<State>()(persist(() => initial, { name, storage: createJSONStorage(() => sessionStorage) }))
}

/** A store that survives a restart. */
export function createLastingStore<State extends object>(name: string, initial: State) {
  return create<State>()(persist(() => initial, { name }))
}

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
  return { useDialog, openDialog, closeDialog, closeProps: { onClose: closeDialog, returnFocus } }
}
