import { Box, Button, DropdownMenu, Flex, IconButton, Text } from '@radix-ui/themes'
import { Check, CircleStop, Ellipsis, Play, RotateCw, X } from 'lucide-react'
import { useCallback, useRef, useState } from 'react'
import { describeBudget, type BatchFormat, type BatchSummary } from '../../src-main/contract/batches.ts'
import type { ChangeTally } from '../../src-main/contract/run-history.ts'
import { useMenuCommand } from '../app/menu.ts'
import { call } from '../ipc/client.ts'
import { StatusBadge } from '../runs/RunStatus.tsx'
import view from '../runs/RunView.module.css'
import { useAnswer } from '../runs/use-answer.ts'
import { useAttempt } from '../runs/use-attempt.ts'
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
const quiet = { size: '1', variant: 'surface', color: 'gray', highContrast: true } as const
const isRunning = ({ status }: BatchSummary) => status === 'running'

type Dialog = { action: 'resume' | 'retry' } | { holdings: ChangeTally }

export function BatchView({ summary }: { summary: BatchSummary }) {
  const { id: batchId } = summary
  const read = useCallback(() => call('batches.read', { batchId }), [batchId])
  const { value: whole, problem } = useAnswer(read, 'live', isRunning)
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
        <Button {...quiet} loading={stopping} onClick={stop}>
          <CircleStop /> Stop
        </Button>
      )}
      {!running && counts.waiting > 0 && (
        <Button {...quiet} onClick={() => goOn('resume')}>
          <Play /> Resume
        </Button>
      )}
      {!running && counts.failed > 0 && (
        <Button {...quiet} onClick={() => goOn('retry')}>
          <RotateCw /> Retry failed
        </Button>
      )}
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger>
          <IconButton ref={menu} size="1" variant="surface" color="gray" aria-label="More actions">
            <Ellipsis />
          </IconButton>
        </DropdownMenu.Trigger>
        <DropdownMenu.Content variant="soft" color="gray" align="end">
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
        </DropdownMenu.Content>
      </DropdownMenu.Root>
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
      {(attempt.problem ?? attempt.value) && (
        <Flex className={view.outcome} align="center" gap="3">
          <Box flexGrow="1" aria-live="polite">
            <ProblemNote problem={attempt.problem} />
            {attempt.value?.map((line) => (
              <Text key={line} as="p">
                {line}
              </Text>
            ))}
          </Box>
          <IconButton size="1" variant="ghost" color="gray" aria-label="Dismiss" onClick={attempt.dismiss}>
            <X />
          </IconButton>
        </Flex>
      )}
      {whole && <ItemTable batch={whole} />}
      {elsewhere && <p className={view.elsewhere}>This batch was started outside the app. Stop it there.</p>}
      {dialog &&
        ('action' in dialog ? <GoOnDialog {...closing} {...dialog} /> : <DeleteDialog {...closing} {...dialog} />)}
    </DetailPane>
  )
}
