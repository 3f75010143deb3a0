import { Badge, Spinner } from '@radix-ui/themes'
import { CircleCheck, CircleDashed, CircleStop, CircleX, Clock, Gauge, Hand } from 'lucide-react'
import type { BatchStatus } from '../../src-main/contract/batches.ts'
import type { RunStatus } from '../../src-main/contract/run-state.ts'

type Status = RunStatus | BatchStatus | 'queued'

const STATUS_STYLES = {
  preparing: { label: 'Preparing', color: undefined, Icon: undefined },
  running: { label: 'Running', color: undefined, Icon: undefined },
  waiting: { label: 'Waiting for you', color: 'amber', Icon: Hand },
  done: { label: 'Done', color: 'green', Icon: CircleCheck },
  failed: { label: 'Failed', color: 'red', Icon: CircleX },
  stopped: { label: 'Stopped', color: 'gray', Icon: CircleStop },
  interrupted: { label: 'Interrupted', color: 'amber', Icon: CircleDashed },
  queued: { label: 'Waiting', color: 'gray', Icon: Clock },
  'out-of-budget': { label: 'Out of budget', color: 'amber', Icon: Gauge },
} as const satisfies Record<Status | 'waiting', unknown>

interface StatusProps {
  status: Status
  waiting?: boolean
}

export const statusLabel = ({ status, waiting }: StatusProps) => STATUS_STYLES[waiting ? 'waiting' : status].label

export function StatusIcon({ status, waiting }: StatusProps) {
  const { label, color, Icon } = STATUS_STYLES[waiting ? 'waiting' : status]
  if (!Icon) return <Spinner role="img" aria-label={label} />
  return <Icon role="img" aria-label={label} color={`var(--${color}-11)`} />
}

export function StatusBadge({ status, waiting }: StatusProps) {
  const { label, color } = STATUS_STYLES[waiting ? 'waiting' : status]
  return (
    <Badge role="status" color={color} highContrast>
      {label}
    </Badge>
  )
}
