import type { Job, Watch } from '../../src-main/contract/automations.ts'
import { call, listen } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { onRunStatus } from '../runs/store.ts'
import { createDialogStore } from '../ui/dialog-store.ts'
import { createLastingStore } from '../ui/lasting-store.ts'

export type Kind = 'schedule' | 'folder'

export const useAutomations = createQuery(() => call('automations.list'), 'config')
export const refresh = () => useAutomations.getState().refresh()
listen('automations.changed', () => void refresh())
onRunStatus(() => void refresh())

export const useSelected = createLastingStore<{ id?: string }>('selected-automation', {})
export const select = (id: string) => useSelected.setState({ id })

type OpenDialog =
  { form: 'schedule'; job?: Job } | { form: 'folder'; watch?: Watch } | { form: 'delete'; kind: Kind; id: string }

export const { useDialog, openDialog, closing } = createDialogStore<OpenDialog>()

/** Ends a dialog that has changed something. */
export async function finish(id?: string): Promise<void> {
  await refresh()
  if (id) select(id)
  closing.onClose()
}
