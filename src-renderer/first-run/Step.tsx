import type { ReactNode } from 'react'
import type { Tone } from '../settings/status.ts'
import { StatusMark } from '../settings/StatusMark.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './GettingStarted.module.css'

interface StepProps {
  name: string
  tone: Tone
  title: string
  text: string
  problem?: Error | null
  /** Its controls. */
  children?: ReactNode
}

export function Step({ name, tone, title, text, problem, children }: StepProps) {
  return (
    <li className={styles.step} aria-label={name}>
      <h3>
        <StatusMark tone={tone} /> {title}
      </h3>
      <p>{text}</p>
      <div className={styles.controls}>{children}</div>
      <ProblemNote problem={problem} />
    </li>
  )
}
