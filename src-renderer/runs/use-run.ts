import { useEffect, useState, type RefObject } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { RunState } from '../../src-main/contract/run-state.ts'
import { call, listen, problemOf } from '../ipc/client.ts'
import type { TerminalHandle } from '../ui/Terminal.tsx'
import { RunFeed } from './run-feed.ts'

/** A run from its first event on, whether it is going or long over. Its output goes straight to `terminal`. */
export function useRun(runId: string, terminal: RefObject<TerminalHandle | null>) {
  const [run, setRun] = useState<RunState>()
  const [problem, setProblem] = useState<Problem>()

  useEffect(() => {
    let open = true
    const feed = new RunFeed({ onState: setRun, onTerminal: (text) => terminal.current?.write(text) })
    const stopListening = listen('runs.update', (update) => {
      if (update.runId === runId) feed.takeLive(update)
    })
    call('runs.read', { runId }).then(
      (stored) => open && feed.takeStored(stored),
      (error) => open && setProblem(problemOf(error)),
    )
    return () => {
      open = false
      stopListening()
    }
  }, [runId, terminal])

  return { run, problem }
}
