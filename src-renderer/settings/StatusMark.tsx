import { CircleAlert, CircleCheck, CircleDashed, CircleEllipsis, TriangleAlert } from 'lucide-react'
import type { Tone } from './status.ts'

const marks = {
  checking: { Icon: CircleEllipsis, color: 'gray' },
  off: { Icon: CircleDashed, color: 'gray' },
  ready: { Icon: CircleCheck, color: 'green' },
  limited: { Icon: CircleCheck, color: 'amber' },
  risky: { Icon: TriangleAlert, color: 'amber' },
  failed: { Icon: CircleAlert, color: 'red' },
}

/** Always beside words that say the same. */
export function StatusMark({ tone }: { tone: Tone }) {
  const { Icon, color } = marks[tone]
  return <Icon color={`var(--${color}-11)`} />
}
