import { Box, Button } from '@radix-ui/themes'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Activity } from 'lucide-react'
import { useEffect, useMemo, useState } from 'react'
import type { BatchSummary } from '../../src-main/contract/batches.ts'
import { useMenuCommand } from '../app/menu.ts'
import { goTo } from '../app/navigation.ts'
import { BatchView } from '../batches/BatchView.tsx'
import { call } from '../ipc/client.ts'
import { ipcQuery, pollWhile } from '../ipc/queries.ts'
import { EmptyState } from '../ui/EmptyState.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { entriesOf, isFiltering, useFilter } from './history/entries.ts'
import { HistoryPane, selectEntry } from './history/HistoryPane.tsx'
import { RunView } from './RunView.tsx'
import { FOLLOW_HISTORY, selectBatch, useSelectedRun } from './store.ts'

const PAGE_SIZE = 100

const anyRunning = (batches: BatchSummary[]) => batches.some(({ status }) => status === 'running')

export function RunsScreen() {
  const filter = useFilter()
  const [paging, setPaging] = useState({ filter, limit: PAGE_SIZE })
  const limit = paging.filter === filter ? paging.limit : PAGE_SIZE
  const { data: page, error: searchError } = useQuery({
    queryKey: ['runs.search', filter, limit],
    queryFn: async () => ({ ...(await call('runs.search', { ...filter, limit })), filter }),
    placeholderData: keepPreviousData,
    ...FOLLOW_HISTORY,
  })
  const rows = page?.conversations
  const { runId, batchId } = useSelectedRun()
  // Listed anew for each selection, since an older list may lack a batch that has just started.
  const batchList = useQuery({
    queryKey: ['batches.list', batchId],
    queryFn: () => call('batches.list'),
    placeholderData: keepPreviousData,
    ...FOLLOW_HISTORY,
    ...pollWhile(anyRunning),
  })
  const { data: unreadable = [] } = useQuery({ ...ipcQuery('runs.unreadable'), ...FOLLOW_HISTORY })
  const batches = batchList.data
  const error = searchError ?? batchList.error
  const entries = useMemo(() => page && batches && entriesOf(page, batches, page.filter), [page, batches])
  const batch = batches?.find(({ id }) => id === batchId)

  // The run on show need not be in the list, which may be filtered or not yet have reached it.
  const lookUp = useQuery({
    ...ipcQuery('runs.conversation', { runId: runId ?? '' }),
    ...FOLLOW_HISTORY,
    enabled: Boolean(runId),
  })
  const selected = lookUp.isSuccess ? lookUp.data : rows?.find(({ lastId }) => lastId === runId)
  const isRunGone = (!runId || lookUp.isSuccess) && !selected
  const isBatchGone = !batchId || (batchList.isSuccess && !batchList.isPlaceholderData && !batch)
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

  if (error) {
    return (
      <Box m="auto" p="5">
        <ProblemNote title="The runs cannot be listed" problem={error} />
      </Box>
    )
  }
  const isEmpty = entries?.length === 0 && page && !isFiltering(page.filter) && !selected
  if (isEmpty && unreadable.length === 0) return <NoRuns title="No runs yet" />
  return (
    <>
      <HistoryPane
        entries={entries}
        unreadable={unreadable}
        isFiltered={isFiltering(filter)}
        selectedId={batchId ?? selected?.lastId}
        onNearEnd={page?.more ? () => rows?.length === limit && setPaging({ filter, limit: limit * 2 }) : undefined}
      />
      {isEmpty && <NoRuns title="No other runs yet" />}
      {selected && <RunView key={selected.runIds[0]} conversation={selected} />}
      {batch && !runId && <BatchView key={batch.id} summary={batch} />}
    </>
  )
}

function NoRuns({ title }: { title: string }) {
  return (
    <EmptyState
      icon={<Activity />}
      title={title}
      advice="Give a bot a task. You can watch each step here as it works, and come back to it later."
      action={<Button onClick={() => goTo('Bots')}>Choose a bot</Button>}
    />
  )
}
