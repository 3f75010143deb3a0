import { ActionDialog, type ActionDialogProps } from '../../ui/ActionDialog.tsx'
import { closeDialog, closeProps } from '../dialog-store.ts'

/** Closes once its action is done. */
export function BotActionDialog({ action, ...props }: ActionDialogProps) {
  const closingAction = action && { ...action, run: () => Promise.resolve(action.run()).then(closeDialog) }
  return <ActionDialog {...props} {...closeProps} action={closingAction} />
}
