import { Bot, Box, Cpu, Folder, TriangleAlert } from 'lucide-react'
import { Progress } from '@radix-ui/themes'
import { kindOf, unenforced } from '../../src-main/common/sandbox-kinds.ts'
import { describeCounts, formatCost, formatDollars } from '../../src-main/common/words.ts'
import { totalOf, type BatchSummary } from '../../src-main/contract/batches.ts'
import { tokensOf } from '../../src-main/contract/spending.ts'
import facts from '../runs/RunFacts.module.css'
import { baseName, formatDuration } from '../ui/format.ts'
import styles from './Batches.module.css'

export function BatchFacts({ batch }: { batch: BatchSummary }) {
  const { botName, folder, each, model, sandbox, concurrency, counts, spent, budget } = batch
  const gaps = sandbox ? unenforced(sandbox, batch) : []
  const used = [
    ['Steps', spent.iterations.toLocaleString(), budget.iterations?.toLocaleString()],
    ['Time', formatDuration(spent.milliseconds), budget.seconds && formatDuration(budget.seconds * 1000)],
    ['Tokens', tokensOf(spent).toLocaleString(), budget.tokens?.toLocaleString()],
    ['Cost', tokensOf(spent) === 0 ? formatDollars(0) : formatCost(spent), budget.cost && formatDollars(budget.cost)],
  ] as const
  return (
    <>
      <div className={facts.facts}>
        <div className={facts.group}>
          <span className={facts.fact}>
            <Bot /> {botName}
          </span>
          <span className={facts.fact} title={folder}>
            <Folder /> Each {each === 'file' ? 'file' : 'subfolder'} of {baseName(folder)}, {concurrency} at once
          </span>
          <span className={facts.fact}>
            <Cpu /> {model}
          </span>
          {sandbox && (
            <span className={facts.fact}>
              <Box /> {kindOf(sandbox).label}
            </span>
          )}
        </div>
        <div className={facts.group}>
          {used.map(([label, amount, limit]) => (
            <span key={label} className={facts.fact}>
              {label} <b>{amount}</b> {limit && `of ${limit}`}
            </span>
          ))}
        </div>
      </div>
      {gaps.length > 0 && (
        <p className={styles.gaps}>
          <TriangleAlert /> {gaps.join(' ')}
        </p>
      )}
      <div className={styles.progress}>
        <span>{describeCounts(counts)}</span>
        <Progress aria-label="Items that have ended" value={counts.done + counts.failed} max={totalOf(counts)} />
      </div>
    </>
  )
}
