import type { RunEvent } from '../../src-main/contract/run-events.ts'
import { goTo } from '../app/navigation.ts'
import { call, listen } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { createLastingStore } from '../ui/lasting-store.ts'

const STATUS_EVENTS: RunEvent['type'][] = ['run.started', 'sandbox.ready', 'run.finished']

export const useRunList = createQuery(() => call('runs.list'))

listen('runs.update', (update) => {
  if (update.kind === 'event' && STATUS_EVENTS.includes(update.event.type)) void useRunList.getState().refresh()
})

export const useSelectedRun = createLastingStore<{ runId?: string }>('selected-run', {})

export function selectRun(runId: string): void {
  useSelectedRun.setState({ runId })
}

/** For other screens, when they have started a run. */
export async function showRun(runId: string): Promise<void> {
  await useRunList.getState().refresh()
  selectRun(runId)
  goTo('Runs')
}
