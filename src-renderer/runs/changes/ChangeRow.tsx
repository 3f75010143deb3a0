import { Badge } from '@radix-ui/themes'
import { SquareDot, SquareMinus, SquarePlus } from 'lucide-react'
import type { RunChange } from '../../../src-main/contract/run-history.ts'
import { visible } from '../visible.ts'
import styles from './Changes.module.css'

const MARKS = {
  added: <SquarePlus role="img" aria-label="Added" color="var(--green-11)" />,
  modified: <SquareDot role="img" aria-label="Changed" color="var(--amber-11)" />,
  deleted: <SquareMinus role="img" aria-label="Deleted" color="var(--red-11)" />,
}

function badgeOf({ state, conflict, unseen, pointsOutside }: RunChange) {
  if (state === 'applied') return { label: 'Applied', color: 'green' } as const
  if (state === 'discarded') return { label: 'Discarded', color: 'gray' } as const
  if (unseen) return { label: 'Name is taken', color: 'amber' } as const
  if (conflict) return { label: 'You changed it too', color: 'amber' } as const
  return pointsOutside ? ({ label: 'Link to outside', color: 'amber' } as const) : undefined
}

export function ChangeRow({ change, isEarlier }: { change: RunChange; isEarlier: boolean }) {
  const badge = badgeOf(change)
  const name = visible(change.kind === 'directory' ? `${change.path}/` : change.path)
  return (
    <>
      {MARKS[change.change]}
      <span className={styles.path} title={name}>
        {name}
      </span>
      {isEarlier && <span className={styles.aside}>Earlier message</span>}
      {badge && (
        <Badge color={badge.color} highContrast>
          {badge.label}
        </Badge>
      )}
    </>
  )
}
