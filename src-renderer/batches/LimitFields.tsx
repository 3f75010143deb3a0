import { DEFAULT_CONCURRENCY, MAX_CONCURRENCY, type BatchLimits } from '../../src-main/contract/batches.ts'
import { NumberField } from '../bots/controls.tsx'
import styles from './Batches.module.css'

const BUDGET_FIELDS = [
  { key: 'cost', label: 'Total dollars', max: 1_000_000_000 },
  { key: 'tokens', label: 'Total tokens', max: 1_000_000_000_000 },
  { key: 'iterations', label: 'Total steps', max: 1_000_000_000 },
  { key: 'seconds', label: 'Total seconds', max: 2_000_000 },
] as const

interface LimitFieldsProps {
  limits: BatchLimits
  onChange: (limits: BatchLimits) => void
}

export function LimitFields({ limits: { concurrency, budget = {} }, onChange }: LimitFieldsProps) {
  return (
    <div className={styles.limits}>
      <NumberField
        label="At once"
        value={concurrency}
        defaultValue={DEFAULT_CONCURRENCY}
        max={MAX_CONCURRENCY}
        onChange={(value) => onChange({ concurrency: value ?? undefined, budget })}
      />
      {BUDGET_FIELDS.map(({ key, label, max }) => (
        <NumberField
          key={key}
          label={label}
          value={budget[key]}
          defaultValue="No limit"
          max={max}
          isMoney={key === 'cost'}
          onChange={(value) => onChange({ concurrency, budget: { ...budget, [key]: value ?? undefined } })}
        />
      ))}
    </div>
  )
}
