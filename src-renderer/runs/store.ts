// In the first bundle, so it stays small and lists no history.
import type { RunEvent } from '../../src-main/contract/run-events.ts'
import { goTo } from '../app/navigation.ts'
import { call, listen } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { createLastingStore } from '../ui/lasting-store.ts'

const STATUS_EVENTS: RunEvent['type'][] = [
  'run.started',
  'sandbox.ready',
  'approval.requested',
  'approval.resolved',
  'run.finished',
]

export function onRunStatus(listener: () => void): () => void {
  return listen('runs.update', (update) => {
    if (update.kind === 'event' && STATUS_EVENTS.includes(update.event.type)) listener()
  })
}

export const useGoing = createQuery(() => call('runs.going'))
onRunStatus(() => void useGoing.getState().refresh())

export const useSelectedRun = createLastingStore<{ runId?: string }>('selected-run', {})

export function selectRun(runId: string): void {
  useSelectedRun.setState({ runId })
}

/** For other screens, when they have started a run. */
export function showRun(runId: string): Promise<void> {
  selectRun(runId)
  goTo('Runs')
  return Promise.resolve()
}

listen('runs.show', ({ runId }) => void showRun(runId))
