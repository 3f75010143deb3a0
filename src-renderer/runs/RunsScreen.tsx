import { Box, Button } from '@radix-ui/themes'
import { Activity } from 'lucide-react'
import { useCallback, useEffect, useMemo, useState } from 'react'
import type { BatchSummary } from '../../src-main/contract/batches.ts'
import { useMenuCommand } from '../app/menu.ts'
import { goTo } from '../app/navigation.ts'
import { BatchView } from '../batches/BatchView.tsx'
import { call } from '../ipc/client.ts'
import { useAnswer } from '../ipc/use-answer.ts'
import { EmptyState } from '../ui/EmptyState.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { entriesOf } from './history/entries.ts'
import { isFiltering, useFilter } from './history/filter.ts'
import { HistoryPane, selectEntry } from './history/HistoryPane.tsx'
import { RunView } from './RunView.tsx'
import { onHistoryChange, selectBatch, useSelectedRun } from './store.ts'

const PAGE_SIZE = 100

const listUnreadable = () => call('runs.unreadable')
const anyRunning = ({ batches }: { batches: BatchSummary[] }) => batches.some(({ status }) => status === 'running')

export function RunsScreen() {
  const filter = useFilter()
  const [paging, setPaging] = useState({ filter, limit: PAGE_SIZE })
  const limit = paging.filter === filter ? paging.limit : PAGE_SIZE
  const search = useCallback(
    async () => ({ ...(await call('runs.search', { ...filter, limit })), filter }),
    [filter, limit],
  )
  const { value: page, problem } = useAnswer(search, onHistoryChange)
  const rows = page?.conversations
  const { runId, batchId } = useSelectedRun()
  const listBatches = useCallback(async () => ({ batchId, batches: await call('batches.list') }), [batchId])
  const { value: listed, problem: batchProblem } = useAnswer(listBatches, onHistoryChange, anyRunning)
  const { value: unreadable = [] } = useAnswer(listUnreadable, onHistoryChange)
  const batches = listed?.batches
  const entries = useMemo(() => page && batches && entriesOf(page, batches, page.filter), [page, batches])
  const batch = batches?.find(({ id }) => id === batchId)

  // The run on show need not be in the list, which may be filtered or not yet have reached it.
  const lookUp = useCallback(
    async () => ({ runId, conversation: runId ? await call('runs.conversation', { runId }) : undefined }),
    [runId],
  )
  const { value: found } = useAnswer(lookUp, onHistoryChange)
  const isLookedUp = found !== undefined && found.runId === runId
  const selected = isLookedUp ? found.conversation : rows?.find(({ lastId }) => lastId === runId)
  const isRunGone = (!runId || isLookedUp) && !selected
  const isBatchGone = !batchId || (listed?.batchId === batchId && !batch)
  const fallback = isRunGone && isBatchGone ? entries?.find(({ id }) => id !== runId) : undefined
  useEffect(() => fallback && selectEntry(fallback), [fallback])
  useEffect(() => {
    if (runId && isRunGone && batchId) selectBatch(batchId)
  }, [runId, isRunGone, batchId])

  useMenuCommand('find', () => {
    const scope = document.activeElement?.closest('[data-find-scope]') ?? document
    const field = scope.querySelector<HTMLInputElement>('input[type=search]')
    field?.focus()
    field?.select()
  })

  if (problem ?? batchProblem) {
    return (
      <Box m="auto" p="5">
        <ProblemNote title="The runs cannot be listed" problem={problem ?? batchProblem} />
      </Box>
    )
  }
  if (entries?.length === 0 && unreadable.length === 0 && page && !isFiltering(page.filter) && !selected) {
    return (
      <EmptyState
        icon={<Activity />}
        title="No runs yet"
        advice="Give a bot a task. You can watch each step here as it works, and come back to it later."
        action={<Button onClick={() => goTo('Bots')}>Choose a bot</Button>}
      />
    )
  }
  return (
    <>
      <HistoryPane
        entries={entries}
        unreadable={unreadable}
        isFiltered={isFiltering(filter)}
        selectedId={batchId ?? selected?.lastId}
        onNearEnd={page?.more ? () => rows?.length === limit && setPaging({ filter, limit: limit * 2 }) : undefined}
      />
      {selected && <RunView key={selected.runIds[0]} conversation={selected} />}
      {batch && !runId && <BatchView key={batch.id} summary={batch} />}
    </>
  )
}
