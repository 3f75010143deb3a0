import type { Job, Watch } from '../../src-main/contract/automations.ts'
import type { IpcInput } from '../../src-main/contract/ipc.ts'
import type { RunRequest } from '../../src-main/contract/run-request.ts'
import { goTo } from '../app/navigation.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { createDialogStore, createSessionStore } from '../ui/stores.ts'

export type Kind = 'schedule' | 'folder'

export const automationsQuery = sharedQuery('automations.list', ['config', 'automations.changed', 'run-status'])
export const refreshAutomations = () => refresh(automationsQuery)

export const useSelected = createSessionStore<{ id?: string }>('selected-automation', {})
export const select = (id: string) => useSelected.setState({ id })

/** What a new schedule starts from. */
export interface ScheduleStart {
  request: RunRequest
  from: IpcInput<'automations.saveSchedule'>['from']
}

type OpenDialog =
  | { form: 'schedule'; job?: Job; start?: ScheduleStart }
  | { form: 'folder'; watch?: Watch }
  | { form: 'delete'; kind: Kind; id: string }

export const { useDialog, openDialog, closeProps } = createDialogStore<OpenDialog>()

export function scheduleThis(start: ScheduleStart): void {
  goTo('Automations')
  openDialog({ form: 'schedule', start })
}

/** Ends a dialog that has changed something. */
export async function finishDialog(id?: string): Promise<void> {
  await refreshAutomations()
  if (id) select(id)
  closeProps.onClose()
}
