import { ActionDialog, type ActionDialogProps } from '../../ui/ActionDialog.tsx'
import { closeDialog, returnFocus } from './store.ts'

export function DialogFrame(props: ActionDialogProps) {
  return <ActionDialog {...props} onClose={closeDialog} returnFocus={returnFocus} />
}
