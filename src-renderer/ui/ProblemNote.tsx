import { CircleAlert } from 'lucide-react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { problemOf } from '../ipc/client.ts'
import styles from './ProblemNote.module.css'

export function ProblemNote({ problem, title }: { problem?: Problem | Error | null; title?: string }) {
  if (!problem) return null
  const { message, hint, details } = problem instanceof Error ? problemOf(problem) : problem
  return (
    <div className={styles.note} role="alert">
      <CircleAlert />
      <div className={styles.text}>
        {title && <strong>{title}</strong>}
        <span>{message}</span>
        {hint && <span className={styles.hint}>{hint}</span>}
        <Details text={details} />
      </div>
    </div>
  )
}

export function Details({ text }: { text?: string }) {
  if (!text) return null
  return (
    <details className={styles.details}>
      <summary>Details</summary>
      <span>{text}</span>
    </details>
  )
}
