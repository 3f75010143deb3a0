import { ActionDialog, type ActionDialogProps } from '../../ui/ActionDialog.tsx'
import { closeDialog, closing } from '../dialog-store.ts'

/** Closes once its action is done. */
export function FormDialog({ action, ...props }: ActionDialogProps) {
  const thenClosing = action && { ...action, run: () => Promise.resolve(action.run()).then(closeDialog) }
  return <ActionDialog {...props} {...closing} action={thenClosing} />
}
