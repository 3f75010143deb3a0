import type { ReactNode } from 'react'
import styles from './Pane.module.css'

interface PaneProps {
  title: string
  /** At the end of the title bar. */
  actions?: ReactNode
  children: ReactNode
}

/** The narrow first column of a screen, which holds its ListRows. */
export function ListPane({ title, actions, children }: PaneProps) {
  return (
    <section className={styles.list} aria-label={title}>
      <header className={styles.bar}>
        <h1>{title}</h1>
        {actions}
      </header>
      <ul className={styles.rows}>{children}</ul>
    </section>
  )
}

interface ListRowProps {
  icon: ReactNode
  title: string
  detail?: string
  aside?: string
  selected: boolean
  onSelect: () => void
}

export function ListRow({ icon, title, detail, aside, selected, onSelect }: ListRowProps) {
  return (
    <li>
      <button className={styles.row} aria-current={selected} onClick={onSelect}>
        <span className={styles.icon}>{icon}</span>
        <span className={styles.title}>{title}</span>
        <span className={styles.detail}>{detail}</span>
        <span className={styles.aside}>{aside}</span>
      </button>
    </li>
  )
}

/** The rest of a screen, which shows the selected row. */
export function DetailPane({ title, actions, children }: PaneProps) {
  return (
    <div className={styles.main}>
      <header className={styles.bar}>
        <h2 title={title}>{title}</h2>
        {actions}
      </header>
      {children}
    </div>
  )
}
