import { Badge, Spinner } from '@radix-ui/themes'
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleStop,
  CircleX,
  Clock,
  Gauge,
  Hand,
} from 'lucide-react'
import type { BatchStatus } from '../../src-main/contract/batches.ts'
import type { RunStatus } from '../../src-main/contract/run-state.ts'
import type { Shortfall } from '../../src-main/contract/run-summary.ts'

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
  'at-limit': { label: 'Reached a limit', color: 'amber', Icon: Gauge },
  'gave-up': { label: 'Not finished', color: 'amber', Icon: CircleAlert },
  'needs-answer': { label: 'Needs an answer', color: 'amber', Icon: CircleHelp },
} as const satisfies Record<Status | Shortfall | 'waiting', unknown>

interface StatusProps {
  status: Status
  shortfall?: Shortfall
  waiting?: boolean
}

const styleOf = ({ status, shortfall, waiting }: StatusProps) =>
  STATUS_STYLES[waiting ? 'waiting' : (shortfall ?? status)]

export const statusLabel = (props: StatusProps) => styleOf(props).label

export function StatusIcon(props: StatusProps) {
  const { label, color, Icon } = styleOf(props)
  if (!Icon) return <Spinner role="img" aria-label={label} />
  return <Icon role="img" aria-label={label} color={`var(--${color}-11)`} />
}

export function StatusBadge(props: StatusProps) {
  const { label, color } = styleOf(props)
  return (
    <Badge role="status" color={color} highContrast>
      {label}
    </Badge>
  )
}
