import { Box, Button, Text } from '@radix-ui/themes'
import { FileDiff } from 'lucide-react'
import { useCallback, useState, type MouseEvent } from 'react'
import type { ApplyReport, ChangeState } from '../../../src-main/contract/changes.ts'
import type { RunChange } from '../../../src-main/contract/run-history.ts'
import { isGoing, type RunState } from '../../../src-main/contract/run-state.ts'
import { call } from '../../ipc/client.ts'
import { useAttempt } from '../../ipc/use-action.ts'
import { useAnswer } from '../../ipc/use-answer.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { formatCount } from '../../ui/format.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { PickList } from '../../ui/PickList.tsx'
import { onHistoryChange } from '../store.ts'
import type { Turn } from '../use-turns.ts'
import { visible } from '../visible.ts'
import { ChangeDetail, type ReviewAction } from './ChangeDetail.tsx'
import { ChangeRow } from './ChangeRow.tsx'
import styles from './Changes.module.css'

const MAX_SKIPPED_SHOWN = 50
const keyOf = ({ runId, path }: RunChange) => `${runId}/${path}`

export function ChangesPanel({ turn: { id: lastId, run } }: { turn: Turn }) {
  const ask = useCallback(() => call('runs.changes', { runId: lastId }), [lastId])
  const { value: changes, problem } = useAnswer(ask, onHistoryChange)
  const [selectedKey, setSelectedKey] = useState<string>()
  const review = useAttempt<ApplyReport>()

  if (problem) {
    return (
      <Box p="4">
        <ProblemNote title="The changes cannot be read" problem={problem} />
      </Box>
    )
  }
  if (!changes) return null
  const selected = changes.find((change) => keyOf(change) === selectedKey) ?? changes[0]
  if (!selected) return <EmptyState icon={<FileDiff />} title="Nothing to review" advice={whyNone(run)} />

  const act = (action: ReviewAction, change?: RunChange) =>
    review.start(() => call('runs.review', { action, runId: change?.runId ?? lastId, path: change?.path }))
  const count = (wanted: ChangeState) => changes.filter(({ state }) => state === wanted).length
  const [pending, applied, discarded] = [count('pending'), count('applied'), count('discarded')]
  const tally = Object.entries({ 'to review': pending, applied, discarded }).filter(([, count]) => count > 0)
  return (
    <section
      className={styles.changes}
      aria-label="Changes"
      aria-busy={review.pending}
      onClickCapture={ignoreSecondClick}
    >
      <div className={styles.bar}>
        <Text weight="medium" mr="auto" aria-live="polite">
          {tally.map(([what, count]) => `${count.toLocaleString()} ${what}`).join(', ')}
        </Text>
        {applied > 0 && (
          <QuietButton size="1" onClick={() => act('undo')}>
            Undo all
          </QuietButton>
        )}
        {pending > 0 && (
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
      {(review.problem ?? review.value?.skipped[0]) && (
        <div className={styles.report} tabIndex={0}>
          <ProblemNote problem={review.problem} />
          {review.value && <Skipped report={review.value} />}
        </div>
      )}
      <PickList
        className={styles.files}
        label="Changed files"
        items={changes}
        rowHeight={28}
        selectedIndex={changes.indexOf(selected)}
        onSelect={(change) => setSelectedKey(keyOf(change))}
      >
        {(change) => <ChangeRow change={change} isEarlier={change.runId !== lastId} />}
      </PickList>
      <ChangeDetail change={selected} onAct={(action) => act(action, selected)} />
    </section>
  )
}

/** Undo takes the place of Apply, so a double click would do both. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1 && (event.target as Element).closest('button')) event.stopPropagation()
}

function Skipped({ report: { skipped } }: { report: ApplyReport }) {
  const lines = skipped.slice(0, MAX_SKIPPED_SHOWN).map(({ path, reason }) => `${visible(path)}: ${reason}`)
  if (skipped.length > lines.length) lines.push(`And ${(skipped.length - lines.length).toLocaleString()} more.`)
  const title = `${formatCount(skipped.length, 'change')} left alone`
  return <ProblemNote title={title} problem={{ code: 'skipped', message: lines.join('\n') }} />
}

function whyNone({ setup, status, readyAt, saved }: RunState): string {
  if (!setup?.folder) return 'This bot had no folder. Any files that it made are under Result.'
  if (setup.access === 'read-only') return 'This bot could read your folder but not change it.'
  if (setup.access === 'read-write') return 'This bot changes your folder directly. Its files are listed under Result.'
  if (isGoing(status))
    return 'The changes appear here when the run ends. Your folder stays as it is until you apply them.'
  if (readyAt && !saved) return 'The changes have not been saved yet. If Docker stopped, start it and reopen Botyard.'
  return 'The bot changed nothing. Send a follow-up to ask for more.'
}
