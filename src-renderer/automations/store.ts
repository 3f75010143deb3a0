import type { Job, Watch } from '../../src-main/contract/automations.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { createDialogStore, createSessionStore } from '../ui/stores.ts'

export type Kind = 'schedule' | 'folder'

export const automationsQuery = sharedQuery('automations.list', ['config', 'automations.changed', 'run-status'])
export const refreshAutomations = () => refresh(automationsQuery)

export const useSelected = createSessionStore<{ id?: string }>('selected-automation', {})
export const select = (id: string) => useSelected.setState({ id })

type OpenDialog =
  { form: 'schedule'; job?: Job } | { form: 'folder'; watch?: Watch } | { form: 'delete'; kind: Kind; id: string }

export const { useDialog, openDialog, closeProps } = createDialogStore<OpenDialog>()

/** Ends a dialog that has changed something. */
export async function finishDialog(id?: string): Promise<void> {
  await refreshAutomations()
  if (id) select(id)
  closeProps.onClose()
}
