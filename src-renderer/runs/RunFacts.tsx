import { Bot, Box, Cpu, Folder, Server, TriangleAlert } from 'lucide-react'
import { kindOf, unenforced } from '../../src-main/common/sandbox-kinds.ts'
import { formatCost, formatDollars } from '../../src-main/common/words.ts'
import { isGoing, timeWorked, type RunState } from '../../src-main/contract/run-state.ts'
import { tokensOf } from '../../src-main/contract/spending.ts'
import { baseName, formatDuration } from '../ui/format.ts'
import { useNow } from '../ui/use-now.ts'
import styles from './RunFacts.module.css'

const ACCESS = {
  'read-only': 'reads only',
  review: 'you review changes',
  'auto-apply': 'changes applied at the end',
  'read-write': 'changes directly',
}
const ACCESS_AT: Record<string, Partial<typeof ACCESS>> = {
  local: { 'read-only': 'starts in a copy', review: 'starts in a copy, for review' },
  ssh: { 'read-only': 'on a copy', 'read-write': 'changes applied at the end' },
  kubernetes: { 'read-write': 'changes applied at the end' },
}

export function RunFacts({ run }: { run: RunState }) {
  const now = useNow(isGoing(run.status))
  const { setup, iterations, usage, sandbox, cost, unpriced, estimated } = run
  if (!setup) return null

  const elapsed = timeWorked(run, now)
  const timeLimit = setup.timeoutSeconds * 1000
  const access = ACCESS_AT[sandbox ?? '']?.[setup.access] ?? ACCESS[setup.access]
  const gaps = unenforced(sandbox ?? '', { access: setup.folder ? setup.access : undefined, network: setup.network })
  return (
    <div className={styles.facts}>
      <div className={styles.group}>
        <span className={styles.fact}>
          <Bot /> {setup.botName}
        </span>
        {setup.folder && (
          <span className={styles.fact} title={setup.folder}>
            <Folder /> {baseName(setup.folder)} ({access})
          </span>
        )}
        <span className={styles.fact}>
          <Cpu /> {setup.model}
        </span>
        {!kindOf(sandbox).hasSystem && (
          <span className={styles.fact} title="It needs no Docker, has no network and cannot install tools.">
            <Box /> <b>Built-in sandbox</b>
          </span>
        )}
        {sandbox && gaps.length > 0 && (
          <span className={styles.fact} title={gaps.join(' ')}>
            {kindOf(sandbox).hasNoSandbox ? <TriangleAlert color="var(--amber-11)" /> : <Server />}{' '}
            <b>{kindOf(sandbox).label}</b>
          </span>
        )}
        {!kindOf(sandbox).isManaged && (
          <span className={styles.fact} title="A program supplied it, and Botyard could not limit it.">
            <Box /> <b>Custom environment</b>
          </span>
        )}
      </div>
      <div className={styles.group}>
        <Meter label="Steps" used={iterations} limit={setup.maxIterations} format={String} />
        <Meter label="Time" used={elapsed} limit={timeLimit} format={formatDuration} />
        {setup.maxTokens ? (
          <Meter
            label="Tokens"
            used={tokensOf(run)}
            limit={setup.maxTokens}
            format={(count) => count.toLocaleString()}
          />
        ) : (
          <span className={styles.fact} title={`${usage.inputTokens} read, ${usage.outputTokens} written`}>
            Tokens {estimated && 'about'} <b>{tokensOf(run).toLocaleString()}</b>
          </span>
        )}
        {setup.maxCost ? (
          <Meter label="Cost" used={cost ?? 0} limit={setup.maxCost} format={formatDollars} />
        ) : (
          (unpriced || cost !== undefined) && (
            <span
              className={styles.fact}
              title={unpriced ? 'A model has no known price. You can give one in Settings.' : undefined}
            >
              Cost <b>{formatCost(run)}</b>
            </span>
          )
        )}
      </div>
    </div>
  )
}

interface MeterProps {
  label: string
  used: number
  limit: number
  format: (amount: number) => string
}

function Meter({ label, used, limit, format }: MeterProps) {
  const text = `${format(used)} of ${format(limit)}`
  const share = Math.min(1, used / limit)
  return (
    <span
      className={styles.fact}
      role="meter"
      aria-label={label}
      aria-valuenow={Math.min(used, limit)}
      aria-valuemax={limit}
      aria-valuetext={text}
    >
      <svg className={styles.ring} viewBox="0 0 14 14">
        <circle cx="7" cy="7" r="5.5" />
        <circle cx="7" cy="7" r="5.5" pathLength="1" strokeDasharray={`${share} 1`} />
      </svg>
      {label} <b>{format(used)}</b> of {format(limit)}
    </span>
  )
}
