import { Button, Text } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { FileDiff, FileText, FolderOpen } from 'lucide-react'
import { formatSize } from '../../../src-main/common/words.ts'
import type { ProducedFile } from '../../../src-main/contract/run-history.ts'
import { isGoing, type RunState } from '../../../src-main/contract/run-state.ts'
import { call } from '../../ipc/client.ts'
import { ipcQuery } from '../../ipc/queries.ts'
import { useSharedAction } from '../../ipc/use-action.ts'
import { GhostIconButton } from '../../ui/buttons.tsx'
import { escapeInvisible, formatCount } from '../../ui/format.ts'
import { Markdown } from '../../ui/Markdown.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { FOLLOW_HISTORY } from '../store.ts'
import type { Turn } from '../use-turns.ts'
import { PreviewDialog } from './PreviewDialog.tsx'
import styles from './Result.module.css'

interface ResultPanelProps {
  turn: Turn
  pending: number
  applied: number
  onReview: () => void
}

export function ResultPanel({ turn: { id: runId, run }, pending, applied, onReview }: ResultPanelProps) {
  return (
    <section className={styles.result} aria-label="Result" tabIndex={0}>
      {pending > 0 && (
        <div className={styles.review}>
          <FileDiff />
          <span>
            {formatCount(pending, 'change')} to review before {pending === 1 ? 'it reaches' : 'they reach'} your folder.
          </span>
          <Button size="1" onClick={onReview}>
            Review
          </Button>
        </div>
      )}
      {pending === 0 && applied > 0 && run.saved?.applied && (
        <div className={styles.review}>
          <FileDiff />
          <span>{formatCount(applied, 'change')} applied to your folder.</span>
          <Button size="1" variant="soft" highContrast onClick={onReview}>
            See or undo
          </Button>
        </div>
      )}
      {run.result ? <Markdown text={run.result} /> : <Text color="gray">{whyNoAnswer(run)}</Text>}
      <Files runId={runId} />
    </section>
  )
}

function whyNoAnswer({ status }: RunState): string {
  if (isGoing(status)) return 'The answer appears here when the bot has finished.'
  if (status === 'done') return 'The bot finished without a message.'
  return 'The run ended before the bot answered. Send a follow-up to carry on, or run it again.'
}

function whereIs({ place, applied }: ProducedFile): string {
  if (place === 'outputs') return 'Kept with the run'
  return place === 'folder' || applied ? 'In your folder' : 'Under review'
}

function Files({ runId }: { runId: string }) {
  const { data: { files = [], incomplete = false } = {}, error } = useQuery({
    ...ipcQuery('runs.files', { runId }),
    ...FOLLOW_HISTORY,
  })
  const reveal = useSharedAction()
  if (error || (files.length === 0 && !incomplete)) return <ProblemNote problem={error} />
  return (
    <section className={styles.files} aria-label="Files">
      <h3>Files</h3>
      <ul>
        {files.map((file) => {
          const { runId, place, path, size } = file
          return (
            <li key={`${place}/${path}`}>
              <PreviewDialog file={file}>
                <button className={styles.file} aria-label={`Preview ${path}`}>
                  <FileText />
                  <span className={styles.name}>{escapeInvisible(path)}</span>
                  <span className={styles.aside}>
                    {whereIs(file)}
                    {size !== undefined && ` · ${formatSize(size)}`}
                  </span>
                </button>
              </PreviewDialog>
              <GhostIconButton
                label={`Show ${path} in its folder`}
                title="Show in folder"
                onClick={() => reveal.start(() => call('runs.reveal', { runId, place, path }))}
              >
                <FolderOpen />
              </GhostIconButton>
            </li>
          )
        })}
      </ul>
      {incomplete && <span className={styles.aside}>There may be more than are listed here.</span>}
      <ProblemNote problem={reveal.error} />
    </section>
  )
}
