import { Text } from '@radix-ui/themes'
import { useState } from 'react'
import { describeTally, lossesOf } from '../../src-main/common/words.ts'
import { DEFAULT_CONCURRENCY, type BatchLimits, type BatchSummary } from '../../src-main/contract/batches.ts'
import type { ChangeTally } from '../../src-main/contract/run-history.ts'
import { INVALID_NUMBER } from '../bots/controls.tsx'
import { call } from '../ipc/client.ts'
import { ActionDialog, type CloseProps } from '../ui/ActionDialog.tsx'
import { formatCount } from '../ui/format.ts'
import { LimitFields } from './LimitFields.tsx'

interface DialogProps extends CloseProps {
  batch: BatchSummary
}

export function ResumeDialog({ batch, action, ...closeProps }: DialogProps & { action: 'resume' | 'retry' }) {
  const { id: batchId, concurrency, budget, spent, counts } = batch
  const [limits, setLimits] = useState<BatchLimits>({ concurrency, budget })
  async function run() {
    if (document.querySelector(INVALID_NUMBER)) throw new Error('Correct the marked number, or leave it empty.')
    await call('batches.continue', {
      batchId,
      action,
      ...limits,
      concurrency: limits.concurrency ?? DEFAULT_CONCURRENCY,
    })
    closeProps.onClose()
  }
  const label = action === 'resume' ? 'Resume' : 'Retry'
  const seconds = formatCount(Math.ceil(spent.milliseconds / 1000), 'second')
  return (
    <ActionDialog
      title={`${label} ${formatCount(action === 'resume' ? counts.waiting : counts.failed, 'item')}`}
      description={`The totals include what the batch has used so far: ${seconds}, ${describeTally(spent)}.`}
      action={{ label, run }}
      {...closeProps}
    >
      <LimitFields limits={limits} onChange={setLimits} />
    </ActionDialog>
  )
}

export function DeleteDialog({ batch, changes, ...closeProps }: DialogProps & { changes: ChangeTally }) {
  const run = () => call('batches.delete', { batchId: batch.id }).then(closeProps.onClose)
  return (
    <ActionDialog
      title="Delete this batch and its runs?"
      description="Their steps, their results and the files kept with them are deleted for good. Your folder stays as it is."
      action={{ label: 'Delete', isDestructive: true, run }}
      {...closeProps}
    >
      {lossesOf(changes).map((loss) => (
        <Text key={loss} as="p" size="2" weight="bold">
          {loss}
        </Text>
      ))}
    </ActionDialog>
  )
}
