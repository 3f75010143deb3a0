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

/** Whenever the history may have changed. */
export function onHistoryChange(listener: () => void): () => void {
  const stops = [onRunStatus(listener), listen('runs.changed', listener)]
  window.addEventListener('focus', listener)
  return () => {
    window.removeEventListener('focus', listener)
    for (const stop of stops) stop()
  }
}

export const useGoing = createQuery(() => call('runs.going'))
onRunStatus(() => void useGoing.getState().refresh())

/** With both, the run is on show and its batch is marked in the list. */
export const useSelectedRun = createLastingStore<{ runId?: string; batchId?: string }>('selected-run', {})

export function selectRun(runId: string): void {
  useSelectedRun.setState({ runId, batchId: undefined })
}

export function selectBatch(batchId: string, runId?: string): void {
  useSelectedRun.setState({ batchId, runId })
}

export function showBatch(batchId: string): void {
  selectBatch(batchId)
  goTo('Runs')
}

/** For other screens, when they have started a run. */
export function showRun(runId: string): void {
  selectRun(runId)
  goTo('Runs')
}

listen('runs.show', ({ runId }) => showRun(runId))
listen('batches.show', ({ batchId }) => showBatch(batchId))
