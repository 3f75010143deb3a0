import { useQuery } from '@tanstack/react-query'
import { readinessQuery } from '../models/store.ts'
import { useModelStatus, useSandboxStatus, type Status } from './status.ts'
import styles from './StatusLine.module.css'
import { StatusMark } from './StatusMark.tsx'
import { dockerQuery, showSettings, type Section } from './store.ts'

/** Docker and Ollama start and stop without telling anyone. */
const RECHECK_MS = 10_000

export function StatusLine() {
  useQuery({ ...dockerQuery, refetchInterval: RECHECK_MS })
  useQuery({ ...readinessQuery, refetchInterval: RECHECK_MS })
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
