import { useId, type ReactNode } from 'react'
import styles from './Field.module.css'

/** A labelled row of a form. A single control inside it still needs its own `aria-label`. */
export function Field({ label, help, children }: { label: string; help?: ReactNode; children: ReactNode }) {
  const labelId = useId()
  return (
    <div className={styles.field} role="group" aria-labelledby={labelId}>
      <div className={styles.label} id={labelId}>
        {label}
      </div>
      <div className={styles.controls}>
        {children}
        {help && <div className={styles.help}>{help}</div>}
      </div>
    </div>
  )
}
