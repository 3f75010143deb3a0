import { ActionDialog, type ActionDialogProps } from '../../ui/ActionDialog.tsx'
import { closeDialog, returnFocus } from '../dialog-store.ts'

/** Closes once its action is done. */
export function FormDialog({ action, ...props }: ActionDialogProps) {
  const closing = action && { ...action, run: () => action.run().then(closeDialog) }
  return <ActionDialog {...props} action={closing} onClose={closeDialog} returnFocus={returnFocus} />
}
