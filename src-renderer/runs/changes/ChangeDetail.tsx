import { Box } from '@radix-ui/themes'
import { lazy, Suspense, useCallback } from 'react'
import type { Comparison, ComparisonSide } from '../../../src-main/contract/changes.ts'
import type { RunChange } from '../../../src-main/contract/run-history.ts'
import { call } from '../../ipc/client.ts'
import { useAnswer } from '../../ipc/use-answer.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { formatSize } from '../../ui/format.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { PreviewDialog } from '../result/PreviewDialog.tsx'
import { visible } from '../visible.ts'
import styles from './Changes.module.css'

const DiffView = lazy(async () => ({ default: (await import('../../ui/monaco/DiffView.tsx')).DiffView }))

export type ReviewAction = 'apply' | 'discard' | 'undo'

export function ChangeDetail({ change, onAct }: { change: RunChange; onAct: (action: ReviewAction) => void }) {
  const { runId, path, state, kind } = change
  const compare = useCallback(() => call('runs.compare', { runId, path }), [runId, path])
  const { value, problem } = useAnswer(compare)
  const comparison = value?.path === path ? value : undefined
  const warning = warningFor(change)
  return (
    <section className={styles.detail} aria-label="Selected change">
      <div className={styles.bar}>
        <span className={styles.path}>{visible(path)}</span>
        {kind === 'file' && change.change !== 'deleted' && state !== 'discarded' && (
          <PreviewDialog file={{ runId, path, place: 'review', size: change.size }}>
            <QuietButton size="1">Preview</QuietButton>
          </PreviewDialog>
        )}
        {state === 'pending' && (
          <QuietButton size="1" onClick={() => onAct('discard')}>
            Discard
          </QuietButton>
        )}
        <QuietButton size="1" onClick={() => onAct(state === 'applied' ? 'undo' : 'apply')}>
          {state === 'applied' ? 'Undo' : state === 'discarded' ? 'Apply after all' : 'Apply'}
        </QuietButton>
      </div>
      {warning && <p className={styles.warning}>{warning}</p>}
      {problem && (
        <Box p="4">
          <ProblemNote problem={problem} />
        </Box>
      )}
      {comparison && <Difference comparison={comparison} />}
    </section>
  )
}

function warningFor({ state, conflict, unseen, pointsOutside }: RunChange): string | undefined {
  if (state === 'applied') return undefined
  if (unseen) return 'The bot never saw your file of this name, so yours is kept. You can copy what you want from here.'
  if (conflict) return 'You changed this while the bot worked, so yours is kept. You can copy what you want from here.'
  if (pointsOutside)
    return 'This link leads out of your folder, so “Apply all” leaves it out. Apply it here if you want it.'
  return undefined
}

function Difference({ comparison: { path, before, after } }: { comparison: Comparison }) {
  const textOf = (side: ComparisonSide | null) => (side === null ? '' : side.kind === 'file' ? side.text : undefined)
  const [was, is] = [textOf(before), textOf(after)]
  const modes = before?.kind === 'file' && after?.kind === 'file' && before.mode !== after.mode
  // The editor treats all line endings, and a byte-order mark or none, as the same.
  const plain = (text = '') => text.replace(/^\uFEFF|\r(?=\n)/g, '')
  const unseen = was !== is && plain(was) === plain(is)
  if (was === undefined || is === undefined || was === is) {
    return (
      <dl className={styles.sides}>
        <dt>Before</dt>
        <dd>{describe(before, modes)}</dd>
        <dt>After</dt>
        <dd>{describe(after, modes)}</dd>
      </dl>
    )
  }
  return (
    <>
      {modes && (
        <p className={styles.warning}>
          Its permissions change too, from {before.mode.toString(8)} to {after.mode.toString(8)}.
        </p>
      )}
      {unseen && <p className={styles.warning}>Only the line endings, or the byte-order mark, differ.</p>}
      <div className={styles.diff}>
        <Suspense>
          <DiffView path={path} before={was} after={is} />
        </Suspense>
      </div>
    </>
  )
}

function describe(side: ComparisonSide | null, withMode: boolean): string {
  if (!side) return 'Nothing'
  if (side.kind === 'symlink') return `A link to ${visible(side.target)}`
  const mode = ` with the permissions ${side.mode.toString(8)}`
  if (side.kind === 'directory') return `A folder${mode}`
  const why = side.omitted && { binary: ', which is not text', 'too-large': ', too large to compare' }[side.omitted]
  return `A file of ${formatSize(side.size)}${withMode ? mode : ''}${why ?? ''}`
}
