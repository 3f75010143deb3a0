// In the first bundle, so it stays small and lists no history.
import type { QueryMeta } from '@tanstack/react-query'
import { goTo } from '../app/navigation.ts'
import { listen } from '../ipc/client.ts'
import { sharedQuery } from '../ipc/queries.ts'
import { createSessionStore } from '../ui/stores.ts'

/** Options for a query whose answer changes with the history. */
export const FOLLOW_HISTORY = { meta: { refetchOn: ['focus', 'run-status', 'runs.changed'] } satisfies QueryMeta }

export const activeRunsQuery = sharedQuery('runs.going', ['run-status'])

/** With both, the run is on show and its batch is marked in the list. */
export const useSelectedRun = createSessionStore<{ runId?: string; batchId?: string }>('selected-run', {})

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
