import { Badge, Spinner } from '@radix-ui/themes'
import { CircleCheck, CircleDashed, CircleStop, CircleX } from 'lucide-react'
import type { RunStatus } from '../../src-main/contract/run-state.ts'

const LOOKS = {
  preparing: { label: 'Preparing', color: undefined, Icon: undefined },
  running: { label: 'Running', color: undefined, Icon: undefined },
  done: { label: 'Done', color: 'green', Icon: CircleCheck },
  failed: { label: 'Failed', color: 'red', Icon: CircleX },
  stopped: { label: 'Stopped', color: 'gray', Icon: CircleStop },
  interrupted: { label: 'Interrupted', color: 'amber', Icon: CircleDashed },
} as const satisfies Record<RunStatus, unknown>

export function StatusIcon({ status }: { status: RunStatus }) {
  const { label, color, Icon } = LOOKS[status]
  if (!Icon) return <Spinner role="img" aria-label={label} />
  return <Icon role="img" aria-label={label} color={`var(--${color}-11)`} />
}

export function StatusBadge({ status }: { status: RunStatus }) {
  const { label, color } = LOOKS[status]
  return (
    <Badge role="status" color={color}>
      {label}
    </Badge>
  )
}
