import { CircleAlert } from 'lucide-react'
import type { Problem } from '../../src-main/contract/errors.ts'
import styles from './ProblemNote.module.css'

export function ProblemNote({ problem, title }: { problem?: Problem; title?: string }) {
  if (!problem) return null
  return (
    <div className={styles.note} role="alert">
      <CircleAlert />
      <div className={styles.text}>
        {title && <strong>{title}</strong>}
        <span>{problem.message}</span>
        {problem.hint && <span className={styles.hint}>{problem.hint}</span>}
      </div>
    </div>
  )
}
