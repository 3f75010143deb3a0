import { Box } from '@radix-ui/themes'
import { lazy, Suspense } from 'react'
import { useQuery } from '@tanstack/react-query'
import { formatSize, leftOutInWords } from '../../../src-main/common/words.ts'
import type { Comparison, ComparisonSide } from '../../../src-main/contract/changes.ts'
import type { RunChange } from '../../../src-main/contract/run-history.ts'
import { ipcQuery } from '../../ipc/queries.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { escapeInvisible } from '../../ui/format.ts'
import styles from './Changes.module.css'
import { DocumentDifference } from './DocumentDifference.tsx'

const DiffView = lazy(async () => ({ default: (await import('../../ui/monaco/DiffView.tsx')).DiffView }))

interface ChangeProps {
  change: RunChange
  /** Of a run that is going, whose files may change again. */
  progress?: number
}

export function ChangeDetail({ change, progress }: ChangeProps) {
  const { path, movedFrom, movedTo, edited, newDate } = change
  const warning = warningFor(change)
  const replaces = movedFrom !== undefined && movedTo === undefined && change.change === 'modified'
  return (
    <>
      {warning && <p className={styles.warning}>{warning}</p>}
      {replaces && <p className={styles.warning}>It takes the place of the file that had this name.</p>}
      {movedTo !== undefined && (
        <p className={styles.note}>
          The file that had this name moves to {escapeInvisible(movedTo)}. The two go together.
        </p>
      )}
      {newDate !== undefined && (
        <p className={styles.note}>Only its date changes, to {new Date(newDate).toLocaleString()}.</p>
      )}
      {movedFrom !== undefined && !edited ? (
        <dl className={styles.sides}>
          <dt>From</dt>
          <dd>{escapeInvisible(movedFrom)}</dd>
          <dt>To</dt>
          <dd>{escapeInvisible(path)}</dd>
        </dl>
      ) : (
        <FileComparison change={change} progress={progress} />
      )}
    </>
  )
}

export function FileComparison({ change: { runId, path }, progress }: ChangeProps) {
  const { data: comparison, error } = useQuery(ipcQuery('runs.compare', { runId, path, progress }))
  if (!error) return comparison && <Difference comparison={comparison} />
  return (
    <Box p="4">
      <ProblemNote problem={error} />
    </Box>
  )
}

function warningFor({ state, conflict, unseen, pointsOutside, leftOut }: RunChange): string | undefined {
  if (state === 'applied') return undefined
  if (unseen) return 'The bot never saw your file of this name, so yours is kept. You can copy what you want from here.'
  if (conflict) return 'You changed this while the bot worked, so yours is kept. You can copy what you want from here.'
  if (pointsOutside)
    return 'This link leads out of your folder, so “Apply all” leaves it out. Apply it here if you want it.'
  return leftOut && escapeInvisible(leftOutInWords(leftOut))
}

function Difference({ comparison: { path, before, after, document } }: { comparison: Comparison }) {
  const textOf = (side: ComparisonSide | null) => (side === null ? '' : side.kind === 'file' ? side.text : undefined)
  const [was, is] = [textOf(before), textOf(after)]
  const modes = before?.kind === 'file' && after?.kind === 'file' && before.mode !== after.mode
  // The editor treats all line endings, and a byte-order mark or none, as the same.
  const plain = (text = '') => text.replace(/^\uFEFF|\r(?=\n)/g, '')
  const unseen = was !== is && plain(was) === plain(is)
  const sides = (
    <dl className={styles.sides}>
      <dt>Before</dt>
      <dd>{describe(before, modes)}</dd>
      <dt>After</dt>
      <dd>{describe(after, modes)}</dd>
    </dl>
  )
  const textDiff = (old: string, now: string) => (
    <div className={styles.diff}>
      <Suspense>
        <DiffView path={path} before={old} after={now} />
      </Suspense>
    </div>
  )
  if (was === undefined || is === undefined || was === is) {
    return document ? <DocumentDifference change={document} textDiff={textDiff} otherwise={sides} /> : sides
  }
  return (
    <>
      {modes && (
        <p className={styles.warning}>
          Its permissions change too, from {before.mode.toString(8)} to {after.mode.toString(8)}.
        </p>
      )}
      {unseen && <p className={styles.warning}>Only the line endings, or the byte-order mark, differ.</p>}
      {textDiff(was, is)}
    </>
  )
}

function describe(side: ComparisonSide | null, withMode: boolean): string {
  if (!side) return 'Nothing'
  if (side.kind === 'symlink') return `A link to ${escapeInvisible(side.target)}`
  const mode = ` with the permissions ${side.mode.toString(8)}`
  if (side.kind === 'directory') return `A folder${mode}`
  const why =
    side.omitted &&
    { binary: ', which is not text', 'too-large': ', too large to compare', 'not-stored': '' }[side.omitted]
  return `A file of ${formatSize(side.size)}${withMode ? mode : ''}${why ?? ''}`
}
