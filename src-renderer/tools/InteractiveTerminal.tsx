import { useEffect, useRef } from 'react'
import { terminalThemes } from '../ui/terminal-themes.ts'
import { useAppearance } from '../ui/use-appearance.ts'
import styles from './TestPanel.module.css'
import type { Trial } from './trials.ts'

export function InteractiveTerminal({ terminal, fit }: Pick<Trial, 'terminal' | 'fit'>) {
  const host = useRef<HTMLDivElement>(null)
  const appearance = useAppearance()

  useEffect(() => paint(terminal, appearance), [terminal, appearance])
  useEffect(() => (host.current ? mount({ terminal, fit }, host.current) : undefined), [terminal, fit])

  return <div ref={host} className={styles.shell} role="region" aria-label="Sandbox terminal" />
}

function paint(terminal: Trial['terminal'], appearance: 'light' | 'dark'): void {
  const theme = terminalThemes[appearance]
  terminal.options.theme = { ...theme, cursor: theme.foreground, cursorAccent: theme.background }
}

function mount({ terminal, fit }: Pick<Trial, 'terminal' | 'fit'>, host: HTMLElement): () => void {
  if (terminal.element) {
    host.append(terminal.element)
  } else {
    terminal.options.fontFamily = getComputedStyle(host).getPropertyValue('--code-font-family')
    terminal.open(host)
    terminal.focus()
  }
  const resizing = new ResizeObserver(() => fit.fit())
  resizing.observe(host)
  return () => {
    resizing.disconnect()
    terminal.element?.remove()
  }
}
