import { Box, Button } from '@radix-ui/themes'
import { Activity } from 'lucide-react'
import { useCallback, useEffect, useState } from 'react'
import { useMenuCommand } from '../app/menu.ts'
import { goTo } from '../app/navigation.ts'
import { call } from '../ipc/client.ts'
import { EmptyState } from '../ui/EmptyState.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { isFiltering, useFilter } from './history/filter.ts'
import { HistoryPane } from './history/HistoryPane.tsx'
import { RunView } from './RunView.tsx'
import { selectRun, useSelectedRun } from './store.ts'
import { useAnswer } from './use-answer.ts'

const PAGE_SIZE = 100

export function RunsScreen() {
  const filter = useFilter()
  const [paging, setPaging] = useState({ filter, limit: PAGE_SIZE })
  const limit = paging.filter === filter ? paging.limit : PAGE_SIZE
  const search = useCallback(
    async () => ({ ...(await call('runs.search', { ...filter, limit })), filtered: isFiltering(filter) }),
    [filter, limit],
  )
  const { value: page, problem } = useAnswer(search, 'live')
  const rows = page?.conversations

  // The run on show need not be in the list, which may be filtered or not yet have reached it.
  const runId = useSelectedRun((state) => state.runId)
  const lookUp = useCallback(
    async () => ({ runId, conversation: runId ? await call('runs.conversation', { runId }) : undefined }),
    [runId],
  )
  const { value: found } = useAnswer(lookUp, 'live')
  const isLookedUp = found !== undefined && found.runId === runId
  const selected = isLookedUp ? found.conversation : rows?.find(({ lastId }) => lastId === runId)
  const fallback = (!runId || isLookedUp) && !selected ? rows?.find(({ lastId }) => lastId !== runId) : undefined
  useEffect(() => fallback && selectRun(fallback.lastId), [fallback])

  useMenuCommand('find', () => {
    const scope = document.activeElement?.closest('[data-find-scope]') ?? document
    const field = scope.querySelector<HTMLInputElement>('input[type=search]')
    field?.focus()
    field?.select()
  })

  if (problem) {
    return (
      <Box m="auto" p="5">
        <ProblemNote title="The runs cannot be listed" problem={problem} />
      </Box>
    )
  }
  if (rows?.length === 0 && !page?.filtered && !selected) {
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
        page={page}
        selectedId={selected?.lastId}
        onNearEnd={() => rows?.length === limit && setPaging({ filter, limit: limit * 2 })}
      />
      {selected && <RunView key={selected.runIds[0]} conversation={selected} />}
    </>
  )
}
