import { useEffect, useImperativeHandle, useRef, useState, type Ref } from 'react'
import { TerminalMirror } from './terminal-mirror.ts'
import { terminalThemes } from './terminal-themes.ts'
import styles from './Terminal.module.css'
import { useAppearance } from './use-appearance.ts'

export type TerminalHandle = Pick<TerminalMirror, 'write' | 'clear' | 'find' | 'text'>

const OPEN_HIDDEN_AFTER_MS = 700

interface TerminalProps {
  ref: Ref<TerminalHandle>
  /** It then opens late, so as not to hold up what is on show. */
  isHidden?: boolean
}

/** A mirror that takes no input. Text is written through `ref`, so bulk output never passes through React. */
export function Terminal({ ref, isHidden = false }: TerminalProps) {
  const host = useRef<HTMLDivElement>(null)
  const [mirror] = useState(() => new TerminalMirror())
  const appearance = useAppearance()
  const [isDue, setDue] = useState(false)
  if (!isDue && !isHidden) setDue(true)

  useEffect(() => {
    const timer = setTimeout(() => setDue(true), OPEN_HIDDEN_AFTER_MS)
    return () => clearTimeout(timer)
  }, [])
  useImperativeHandle(ref, () => mirror, [mirror])
  useEffect(() => mirror.setTheme(terminalThemes[appearance]), [mirror, appearance])
  useEffect(() => (isDue && host.current ? mirror.showIn(host.current) : undefined), [mirror, isDue])

  return <div ref={host} className={styles.terminal} />
}
