import { Check, CircleStop, Play, RotateCw } from 'lucide-react'
import { Button, DropdownMenu, Flex, Text } from '@radix-ui/themes'
import { useRef, useState } from 'react'
import { useQuery } from '@tanstack/react-query'
import { describeBudget } from '../../src-main/common/words.ts'
import type { BatchFormat, BatchSummary } from '../../src-main/contract/batches.ts'
import type { ChangeTally } from '../../src-main/contract/run-history.ts'
import { useMenuCommand } from '../app/menu.ts'
import { call } from '../ipc/client.ts'
import { ipcQuery, pollWhile } from '../ipc/queries.ts'
import { useSharedAction } from '../ipc/use-action.ts'
import { Outcome } from '../runs/Outcome.tsx'
import { StatusBadge } from '../runs/RunStatus.tsx'
import view from '../runs/RunView.module.css'
import { FOLLOW_HISTORY } from '../runs/store.ts'
import { MoreMenu } from '../ui/Menu.tsx'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { QuietButton } from '../ui/buttons.tsx'
import { formatCount } from '../ui/format.ts'
import { BatchFacts } from './BatchFacts.tsx'
import { ItemTable } from './ItemTable.tsx'
import { DeleteDialog, ResumeDialog } from './dialogs.tsx'

const MAX_NAMED = 5
const FORMATS: [BatchFormat, string][] = [
  ['csv', 'CSV'],
  ['json', 'JSON'],
  ['markdown', 'Markdown'],
]
const isRunning = ({ status }: BatchSummary) => status === 'running'

type Dialog = { action: 'resume' | 'retry' } | { changes: ChangeTally }

export function BatchView({ summary }: { summary: BatchSummary }) {
  const { id: batchId } = summary
  const { data, error } = useQuery({
    ...ipcQuery('batches.read', { batchId }),
    ...FOLLOW_HISTORY,
    ...pollWhile(isRunning),
  })
  const details = error ? undefined : data
  const batch = details ?? summary
  const { task, status, counts, elsewhere, budget } = batch
  const running = isRunning(batch)
  const [dialog, setDialog] = useState<Dialog>()
  const [stopping, setStopping] = useState(false)
  const menu = useRef<HTMLButtonElement>(null)
  const headerAction = useSharedAction<string[] | undefined>()
  if (stopping && !running) setStopping(false)

  function stop() {
    if (!running || elsewhere) return
    setStopping(true)
    void call('batches.stop', { batchId })
  }
  useMenuCommand('stop', stop)

  function resumeOrRetry(action: 'resume' | 'retry') {
    if (describeBudget(budget)) setDialog({ action })
    else headerAction.start(async () => void (await call('batches.continue', { batchId, action })))
  }
  const review = (action: 'apply' | 'undo') =>
    headerAction.start(async () => {
      const { done, skipped } = await call('batches.review', { batchId, action })
      return [
        `${action === 'apply' ? 'Applied' : 'Undid'} ${formatCount(done.length, 'change')}.`,
        ...skipped.slice(0, MAX_NAMED).map(({ path, reason }) => `Skipped ${path}: ${reason}`),
        ...(skipped.length > MAX_NAMED ? [`${skipped.length - MAX_NAMED} more were skipped.`] : []),
      ]
    })
  const exportAs = (format: BatchFormat) =>
    headerAction.start(async () => {
      const name = await call('batches.export', { batchId, format })
      return name ? [`Saved as ${name}`] : undefined
    })
  const askToDelete = () =>
    headerAction.start(async () => void setDialog({ changes: await call('batches.holdings', { batchId }) }))
  const closeProps = { batch, onClose: () => setDialog(undefined), returnFocus: () => menu.current?.focus() }

  const actions = (
    <Flex align="center" gap="2" flexShrink="0">
      <StatusBadge status={status} waiting={details?.items.some(({ asking }) => asking)} />
      {running && !elsewhere && (
        <QuietButton size="1" loading={stopping} onClick={stop}>
          <CircleStop /> Stop
        </QuietButton>
      )}
      {!running && counts.waiting > 0 && (
        <QuietButton size="1" onClick={() => resumeOrRetry('resume')}>
          <Play /> Resume
        </QuietButton>
      )}
      {!running && counts.failed > 0 && (
        <QuietButton size="1" onClick={() => resumeOrRetry('retry')}>
          <RotateCw /> Retry failed
        </QuietButton>
      )}
      <MoreMenu ref={menu}>
        {FORMATS.map(([format, name]) => (
          <DropdownMenu.Item key={format} onSelect={() => exportAs(format)}>
            Export as {name}…
          </DropdownMenu.Item>
        ))}
        <DropdownMenu.Separator />
        {details && details.applied > 0 && (
          <DropdownMenu.Item onSelect={() => review('undo')}>
            Undo {formatCount(details.applied, 'applied change')}
          </DropdownMenu.Item>
        )}
        <DropdownMenu.Item color="red" disabled={running} onSelect={askToDelete}>
          {running ? 'Delete (stop it first)' : 'Delete…'}
        </DropdownMenu.Item>
      </MoreMenu>
    </Flex>
  )
  return (
    <DetailPane title={task} actions={actions}>
      <BatchFacts batch={batch} />
      {(error ?? batch.problem) && (
        <div className={view.outcome}>
          <ProblemNote problem={error ?? batch.problem} />
        </div>
      )}
      {details && details.pending > 0 && (
        <Flex className={view.outcome} align="center" justify="between" gap="3">
          <Text>{formatCount(details.pending, 'change')} to review. Open an item to see what it changed.</Text>
          <Button size="1" loading={headerAction.isPending} onClick={() => review('apply')}>
            <Check /> Apply all
          </Button>
        </Flex>
      )}
      <Outcome lines={headerAction.data} error={headerAction.error} onDismiss={headerAction.reset} />
      {details && <ItemTable batch={details} />}
      {elsewhere && <p className={view.elsewhere}>This batch was started outside the app. Stop it there.</p>}
      {dialog &&
        ('action' in dialog ? (
          <ResumeDialog {...closeProps} {...dialog} />
        ) : (
          <DeleteDialog {...closeProps} {...dialog} />
        ))}
    </DetailPane>
  )
}
