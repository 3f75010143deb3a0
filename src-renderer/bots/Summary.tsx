import {
  Eye,
  Gauge,
  Globe,
  PencilLine,
  Plug,
  Send,
  Server,
  SquareTerminal,
  TriangleAlert,
  Users,
  Wrench,
  type LucideIcon,
} from 'lucide-react'
import { useId } from 'react'
import type { Ability, Verb } from './abilities.ts'
import styles from './Summary.module.css'

const ICONS: Record<Verb, LucideIcon> = {
  Work: Server,
  Read: Eye,
  Change: PencilLine,
  Use: Wrench,
  Run: SquareTerminal,
  Call: Plug,
  Delegate: Users,
  Contact: Globe,
  Send,
  Spend: Gauge,
}

export function Summary({ abilities }: { abilities: Ability[] }) {
  const headingId = useId()
  return (
    <section className={styles.summary} aria-labelledby={headingId}>
      <h3 id={headingId}>This bot can…</h3>
      <ul>
        {abilities.map(({ verb, text, risky }) => {
          const Icon = ICONS[verb]
          return (
            <li key={verb} data-risky={risky || undefined}>
              {risky ? <TriangleAlert role="img" aria-label="Take care" /> : <Icon />}
              <span>
                <strong>{verb}</strong> {text}
              </span>
            </li>
          )
        })}
      </ul>
    </section>
  )
}
