import {
  ChevronDown,
  ChevronRight,
  GitBranch,
  SquareArrowRight,
  SquareDot,
  SquareMinus,
  SquarePlus,
} from 'lucide-react'
import { Badge } from '@radix-ui/themes'
import { gitAlertOf } from '../../../src-main/common/words.ts'
import { countOf } from '../../../src-main/contract/changes.ts'
import type { RunChange } from '../../../src-main/contract/run-history.ts'
import { escapeInvisible } from '../../ui/format.ts'
import styles from './Changes.module.css'
import type { Row } from './tree.ts'

const INDENT_PX = 14

const MARKS = {
  added: <SquarePlus role="img" aria-label="Added" color="var(--green-11)" />,
  modified: <SquareDot role="img" aria-label="Changed" color="var(--amber-11)" />,
  deleted: <SquareMinus role="img" aria-label="Deleted" color="var(--red-11)" />,
  moved: <SquareArrowRight role="img" aria-label="Moved" color="var(--blue-11)" />,
}

function badgeOf({ kind, changes }: Row) {
  const warning = (label: string) => ({ label, color: 'amber' }) as const
  if (kind === 'git' && changes.some(gitAlertOf)) return { label: 'Check this', color: 'red' } as const
  if (changes.every(({ state }) => state === 'applied')) return { label: 'Applied', color: 'green' } as const
  if (changes.every(({ state }) => state === 'discarded')) return { label: 'Discarded', color: 'gray' } as const
  const pending = changes.filter(({ state }) => state === 'pending')
  if (pending.some(({ unseen }) => unseen)) return warning('Name is taken')
  if (pending.some(({ conflict }) => conflict)) return warning('You changed it too')
  if (pending.every(({ leftOut }) => leftOut) && pending.length > 0)
    return { label: 'Left out', color: 'gray' } as const
  return pending.some(({ pointsOutside, leftOut }) => pointsOutside && !leftOut)
    ? warning('Link to outside')
    : undefined
}

/** `name` is its last part, or all of its path. */
export function titleOf({ path, kind, movedFrom }: RunChange, name = path): string {
  if (movedFrom === undefined) return escapeInvisible(kind === 'directory' ? `${name}/` : name)
  const folder = path.slice(0, -name.length)
  const isBeside = movedFrom.startsWith(folder) && !movedFrom.includes('/', folder.length)
  return escapeInvisible(isBeside ? `${movedFrom.slice(folder.length)} → ${name}` : `${movedFrom} → ${path}`)
}

export function ChangeRow({ row, lastId }: { row: Row; lastId: string }) {
  const { kind, name, changes, depth, isOpen } = row
  const change = kind === 'change' ? changes[0] : undefined
  const badge = badgeOf(row)
  const title = change ? titleOf(change, name) : escapeInvisible(name)
  const Icon = kind === 'git' ? GitBranch : isOpen ? ChevronDown : ChevronRight
  return (
    <>
      <span className={styles.mark} style={{ marginLeft: depth * INDENT_PX }}>
        {change ? MARKS[change.movedFrom === undefined ? change.change : 'moved'] : <Icon />}
      </span>
      <span className={styles.path} title={change ? titleOf(change) : title}>
        {title}
      </span>
      {change && change.runId !== lastId && <span className={styles.aside}>Earlier message</span>}
      {!change && kind !== 'git' && <span className={styles.aside}>{countOf(changes).toLocaleString()}</span>}
      {badge && (
        <Badge color={badge.color} highContrast>
          {badge.label}
        </Badge>
      )}
    </>
  )
}
