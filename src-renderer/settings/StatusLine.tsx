import { useEffect } from 'react'
import { useReadiness } from '../models/store.ts'
import { useModelStatus, useSandboxStatus, type Status } from './status.ts'
import styles from './StatusLine.module.css'
import { StatusMark } from './StatusMark.tsx'
import { showSettings, useDockerState, type Section } from './store.ts'

/** Docker and Ollama start and stop without telling anyone. */
const RECHECK_MS = 10_000

export function StatusLine() {
  useEffect(() => {
    const timers = [useDockerState, useReadiness].map((store) => {
      // A newer question would discard the answer to a slow one.
      let isAsking = false
      return setInterval(() => {
        if (document.hidden || isAsking) return
        isAsking = true
        void store
          .getState()
          .refresh()
          .then(() => (isAsking = false))
      }, RECHECK_MS)
    })
    return () => timers.forEach(clearInterval)
  }, [])
  return (
    <footer className={styles.line}>
      <Entry section="Sandbox" status={useSandboxStatus()} />
      <Entry section="Models" status={useModelStatus()} />
    </footer>
  )
}

function Entry({ section, status: { tone, text, problem } }: { section: Section; status: Status }) {
  return (
    <button className={styles.entry} title={problem?.message ?? 'Open Settings'} onClick={() => showSettings(section)}>
      <StatusMark tone={tone} />
      <span>{text}</span>
    </button>
  )
}
