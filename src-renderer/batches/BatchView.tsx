import { Button, DropdownMenu, Flex, Text } from '@radix-ui/themes'
import { Check, CircleStop, Play, RotateCw } from 'lucide-react'
import { useCallback, useRef, useState } from 'react'
import { describeBudget, type BatchFormat, type BatchSummary } from '../../src-main/contract/batches.ts'
import type { ChangeTally } from '../../src-main/contract/run-history.ts'
import { useMenuCommand } from '../app/menu.ts'
import { call } from '../ipc/client.ts'
import { useAttempt } from '../ipc/use-action.ts'
import { useAnswer } from '../ipc/use-answer.ts'
import { Outcome } from '../runs/Outcome.tsx'
import { StatusBadge } from '../runs/RunStatus.tsx'
import { onHistoryChange } from '../runs/store.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { MoreMenu } from '../ui/Menu.tsx'
import view from '../runs/RunView.module.css'
import { formatCount } from '../ui/format.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { BatchFacts } from './BatchFacts.tsx'
import { DeleteDialog, GoOnDialog } from './dialogs.tsx'
import { ItemTable } from './ItemTable.tsx'

const MAX_NAMED = 5
const FORMATS: [BatchFormat, string][] = [
  ['csv', 'CSV'],
  ['json', 'JSON'],
  ['markdown', 'Markdown'],
]
const isRunning = ({ status }: BatchSummary) => status === 'running'

type Dialog = { action: 'resume' | 'retry' } | { holdings: ChangeTally }

export function BatchView({ summary }: { summary: BatchSummary }) {
  const { id: batchId } = summary
  const read = useCallback(() => call('batches.read', { batchId }), [batchId])
  const { value: whole, problem } = useAnswer(read, onHistoryChange, isRunning)
  const batch = whole ?? summary
  const { task, status, counts, elsewhere, budget } = batch
  const running = isRunning(batch)
  const [dialog, setDialog] = useState<Dialog>()
  const [stopping, setStopping] = useState(false)
  const menu = useRef<HTMLButtonElement>(null)
  const attempt = useAttempt<string[] | undefined>()
  if (stopping && !running) setStopping(false)

  function stop() {
    if (!running || elsewhere) return
    setStopping(true)
    void call('batches.stop', { batchId })
  }
  useMenuCommand('stop', stop)

  function goOn(action: 'resume' | 'retry') {
    if (describeBudget(budget)) setDialog({ action })
    else attempt.start(async () => void (await call('batches.goOn', { batchId, action })))
  }
  const review = (action: 'apply' | 'undo') =>
    attempt.start(async () => {
      const { done, skipped } = await call('batches.review', { batchId, action })
      return [
        `${action === 'apply' ? 'Applied' : 'Undid'} ${formatCount(done.length, 'change')}.`,
        ...skipped.slice(0, MAX_NAMED).map(({ path, reason }) => `Skipped ${path}: ${reason}`),
        ...(skipped.length > MAX_NAMED ? [`${skipped.length - MAX_NAMED} more were skipped.`] : []),
      ]
    })
  const exportAs = (format: BatchFormat) =>
    attempt.start(async () => {
      const name = await call('batches.export', { batchId, format })
      return name ? [`Saved as ${name}`] : undefined
    })
  const askToDelete = () =>
    attempt.start(async () => void setDialog({ holdings: await call('batches.holdings', { batchId }) }))
  const closing = { batch, onClose: () => setDialog(undefined), returnFocus: () => menu.current?.focus() }

  const actions = (
    <Flex align="center" gap="2" flexShrink="0">
      <StatusBadge status={status} waiting={whole?.items.some(({ asking }) => asking)} />
      {running && !elsewhere && (
        <QuietButton size="1" loading={stopping} onClick={stop}>
          <CircleStop /> Stop
        </QuietButton>
      )}
      {!running && counts.waiting > 0 && (
        <QuietButton size="1" onClick={() => goOn('resume')}>
          <Play /> Resume
        </QuietButton>
      )}
      {!running && counts.failed > 0 && (
        <QuietButton size="1" onClick={() => goOn('retry')}>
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
        {whole && whole.applied > 0 && (
          <DropdownMenu.Item onSelect={() => review('undo')}>
            Undo {formatCount(whole.applied, 'applied change')}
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
      {(problem ?? batch.problem) && (
        <div className={view.outcome}>
          <ProblemNote problem={problem ?? batch.problem} />
        </div>
      )}
      {whole && whole.pending > 0 && (
        <Flex className={view.outcome} align="center" justify="between" gap="3">
          <Text>{formatCount(whole.pending, 'change')} to review. Open an item to see what it changed.</Text>
          <Button size="1" loading={attempt.pending} onClick={() => review('apply')}>
            <Check /> Apply all
          </Button>
        </Flex>
      )}
      <Outcome {...attempt} />
      {whole && <ItemTable batch={whole} />}
      {elsewhere && <p className={view.elsewhere}>This batch was started outside the app. Stop it there.</p>}
      {dialog &&
        ('action' in dialog ? <GoOnDialog {...closing} {...dialog} /> : <DeleteDialog {...closing} {...dialog} />)}
    </DetailPane>
  )
}
