import { Box, Button, Text } from '@radix-ui/themes'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { FileDiff } from 'lucide-react'
import { useMemo, useState, type MouseEvent } from 'react'
import { countOf, type ApplyReport } from '../../../src-main/contract/changes.ts'
import { tallyOf, type RunChange } from '../../../src-main/contract/run-history.ts'
import { isGoing, progressOf, type RunState } from '../../../src-main/contract/run-state.ts'
import { call } from '../../ipc/client.ts'
import { ipcQuery } from '../../ipc/queries.ts'
import { useSharedAction } from '../../ipc/use-action.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { escapeInvisible, formatCount } from '../../ui/format.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { PickList } from '../../ui/PickList.tsx'
import { SearchField } from '../../ui/SearchField.tsx'
import { PreviewDialog } from '../result/PreviewDialog.tsx'
import { FOLLOW_HISTORY } from '../store.ts'
import type { Turn } from '../use-turns.ts'
import { ChangeDetail } from './ChangeDetail.tsx'
import { ChangeRow, titleOf } from './ChangeRow.tsx'
import styles from './Changes.module.css'
import { GroupDetail } from './GroupDetail.tsx'
import { changesFor, rowsOf, treeOf, type ReviewAction, type Row } from './tree.ts'

const MAX_SKIPPED_SHOWN = 50
const MAX_WITHOUT_FILTER = 8

export function ChangesPanel({ turn: { id: lastId, run } }: { turn: Turn }) {
  const { data: saved, error } = useQuery({ ...ipcQuery('runs.changes', { runId: lastId }), ...FOLLOW_HISTORY })
  const going = isGoing(run.status)
  const soFar = useQuery({
    ...ipcQuery('runs.changesSoFar', { runId: lastId, progress: progressOf(run) }),
    enabled: going,
    placeholderData: keepPreviousData,
  })
  const isLive = going && Boolean(soFar.data?.changes.length)
  const changes = isLive ? soFar.data?.changes : saved
  const [selectedId, setSelectedId] = useState<string>()
  const review = useSharedAction<ApplyReport>()
  const [filter, setFilter] = useState('')
  const [opened, setOpened] = useState<Record<string, boolean>>({})
  const tree = useMemo(() => treeOf(changes ?? [], filter), [changes, filter])
  const rows = useMemo(() => rowsOf(tree, opened, filter.trim() !== ''), [tree, opened, filter])

  if (error) {
    return (
      <Box p="4">
        <ProblemNote title="The changes cannot be read" problem={error} />
      </Box>
    )
  }
  if (!changes) return null
  if (changes.length === 0) return <EmptyState icon={<FileDiff />} title="Nothing to review" advice={whyNone(run)} />
  const selected = rows.find(({ id }) => id === selectedId) ?? rows.find(({ kind }) => kind === 'change') ?? rows[0]

  const act = (action: ReviewAction, some?: RunChange[]) =>
    review.start(() => (some ? reviewSome(action, some) : call('runs.review', { action, runId: lastId })))
  const { pending, applied } = tallyOf(changes)
  const discarded = countOf(changes.filter(({ state }) => state === 'discarded'))
  const leftOut = countOf(changes.filter(({ state, leftOut }) => state === 'pending' && leftOut))
  const counts = { 'to review': pending, applied, discarded, 'left out': leftOut }
  const tally = Object.entries(counts).filter(([, count]) => count > 0)
  return (
    <section
      className={styles.changes}
      aria-label="Changes"
      aria-busy={review.isPending}
      onClickCapture={ignoreSecondClick}
    >
      <div className={styles.bar}>
        <Text weight="medium" mr="auto" aria-live="polite">
          {isLive
            ? `${formatCount(pending, 'change')} so far. Your folder stays as it is until the run ends.`
            : tally.map(([what, count]) => `${count.toLocaleString()} ${what}`).join(', ')}
        </Text>
        {applied > 0 && (
          <QuietButton size="1" onClick={() => act('undo')}>
            Undo all
          </QuietButton>
        )}
        {pending > 0 && !isLive && (
          <>
            <QuietButton size="1" onClick={() => act('discard')}>
              Discard all
            </QuietButton>
            <Button size="1" onClick={() => act('apply')}>
              Apply all
            </Button>
          </>
        )}
      </div>
      {(review.error ?? review.data?.skipped[0]) && (
        <div className={styles.report} tabIndex={0}>
          <ProblemNote problem={review.error} />
          {review.data && <Skipped report={review.data} />}
        </div>
      )}
      <div className={styles.split}>
        <div className={styles.tree}>
          {changes.length > MAX_WITHOUT_FILTER && (
            <SearchField
              size="1"
              className={styles.filter}
              aria-label="Filter the changes"
              placeholder="Filter by name"
              value={filter}
              onChange={({ target }) => (setFilter(target.value), setOpened({}))}
            />
          )}
          {selected ? (
            <PickList
              label="Changed files"
              items={rows}
              rowHeight={28}
              selectedIndex={rows.indexOf(selected)}
              onSelect={({ id }) => setSelectedId(id)}
              tree={{ placeOf: (row) => row, onToggle: ({ id, isOpen }) => setOpened({ ...opened, [id]: !isOpen }) }}
            >
              {(row) => <ChangeRow row={row} lastId={lastId} />}
            </PickList>
          ) : (
            <p className={styles.note}>No change has that name.</p>
          )}
        </div>
        {selected && isLive && <Selected row={selected} progress={soFar.data?.progress} />}
        {selected && !isLive && (
          <Selected row={selected} onAct={(action) => act(action, changesFor(action, selected))} />
        )}
      </div>
    </section>
  )
}

/** The changes of a conversation are applied from its first run on, and undone from its last. */
async function reviewSome(action: ReviewAction, changes: RunChange[]): Promise<ApplyReport> {
  const runIds = [...new Set(changes.map(({ runId }) => runId))].sort()
  const reports: ApplyReport[] = []
  for (const runId of action === 'undo' ? runIds.reverse() : runIds) {
    const paths = changes.filter((change) => change.runId === runId).map(({ path }) => path)
    reports.push(await call('runs.review', { action, runId, paths }))
  }
  return { done: reports.flatMap(({ done }) => done), skipped: reports.flatMap(({ skipped }) => skipped) }
}

/** Without `onAct` it can only be looked at. */
function Selected({ row, progress, onAct }: { row: Row; progress?: number; onAct?: (action: ReviewAction) => void }) {
  const change = row.kind === 'change' ? row.changes[0] : undefined
  const [toApply] = changesFor('apply', row)
  const labels = {
    discard: 'Discard',
    apply: toApply?.state === 'discarded' ? 'Apply after all' : 'Apply',
    undo: 'Undo',
  }
  const actions = (['discard', 'apply', 'undo'] as const).filter(
    (action) => onAct && changesFor(action, row).length > 0,
  )
  const title = change ? titleOf(change) : escapeInvisible(row.name)
  return (
    <section className={styles.detail} aria-label="Selected change">
      <div className={styles.bar}>
        <span className={styles.path} title={title}>
          {title}
        </span>
        {onAct && change?.kind === 'file' && change.change !== 'deleted' && change.state !== 'discarded' && (
          <PreviewDialog file={{ runId: change.runId, path: change.path, place: 'review', size: change.size }}>
            <QuietButton size="1">Preview</QuietButton>
          </PreviewDialog>
        )}
        {actions.map((action) => (
          // The last button stays the same one, so that it keeps the focus when Apply becomes Undo.
          <QuietButton key={action === actions.at(-1) ? 'last' : action} size="1" onClick={() => onAct?.(action)}>
            {labels[action]}
          </QuietButton>
        ))}
      </div>
      {change ? <ChangeDetail change={change} progress={progress} /> : <GroupDetail row={row} />}
    </section>
  )
}

/** Undo takes the place of Apply, so a double click would do both. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1 && (event.target as Element).closest('button')) event.stopPropagation()
}

function Skipped({ report: { skipped } }: { report: ApplyReport }) {
  const lines = skipped.slice(0, MAX_SKIPPED_SHOWN).map(({ path, reason }) => `${escapeInvisible(path)}: ${reason}`)
  if (skipped.length > lines.length) lines.push(`And ${(skipped.length - lines.length).toLocaleString()} more.`)
  const title = `${formatCount(skipped.length, 'change')} left alone`
  return <ProblemNote title={title} problem={{ code: 'skipped', message: lines.join('\n') }} />
}

function whyNone({ setup, status, readyAt, saved }: RunState): string {
  if (!setup?.folder) return 'This bot had no folder. Any files that it made are under Result.'
  if (setup.access === 'read-only') return 'This bot could read your folder but not change it.'
  if (setup.access === 'read-write') return 'This bot changes your folder directly. Its files are listed under Result.'
  if (isGoing(status) && setup.access === 'auto-apply')
    return 'Nothing has changed yet. The changes are applied when the run ends, and you can undo them.'
  if (isGoing(status)) return 'Nothing has changed yet. Your folder stays as it is until you apply the changes.'
  if (readyAt && !saved) return 'The changes have not been saved yet. If Docker stopped, start it and reopen Botyard.'
  return 'The bot changed nothing. Send a follow-up to ask for more.'
}
