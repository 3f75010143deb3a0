import { useEffect, useState, type RefObject } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { RunState } from '../../src-main/contract/run-state.ts'
import { call, listen, problemOf } from '../ipc/client.ts'
import { throttle } from '../ui/throttle.ts'
import type { TerminalHandle } from '../ui/Terminal.tsx'
import { RunFeed } from './run-feed.ts'

const POLL_MS = 500
/** Events can come far faster than the steps can be drawn. */
const REDRAW_MS = 50
/** About as much as the terminal keeps. */
const MAX_EARLIER_TERMINAL = 2_000_000

/** One run of a conversation. */
export interface Turn {
  id: string
  run: RunState
}

/** A conversation from its first event on, whether it is going or long over. Its output goes straight to `terminal`. */
export function useTurns(runIds: string[], terminal: RefObject<TerminalHandle | null>) {
  const [turns, setTurns] = useState<Turn[]>([])
  const [elsewhere, setElsewhere] = useState(false)
  const [problem, setProblem] = useState<Problem>()
  const joinedIds = runIds.join(' ')

  useEffect(() => {
    const ids = joinedIds.split(' ')
    const runId = ids.pop() ?? ''
    const earlier: Turn[] = []
    let open = true
    const feed = new RunFeed({
      onState: throttle(REDRAW_MS, (run) => open && setTurns([...earlier, { id: runId, run }])),
      onTerminal: (text) => terminal.current?.write(text),
    })
    const stopListening = listen('runs.update', (update) => update.runId === runId && feed.takeLive(update))

    async function follow() {
      let text = ''
      for (const id of ids) {
        new RunFeed({
          onState: (run) => earlier.push({ id, run }),
          onTerminal: (more) => (text = (text + more).slice(-MAX_EARLIER_TERMINAL)),
        }).takeStored(await call('runs.read', { runId: id }))
      }
      let stored = await call('runs.read', { runId })
      if (!open) return
      terminal.current?.clear()
      terminal.current?.write(text)
      while (open) {
        feed.takeStored(stored)
        setElsewhere(stored.elsewhere)
        if (!stored.elsewhere) return
        await new Promise((resume) => setTimeout(resume, POLL_MS))
        stored = await call('runs.read', { runId, after: feed.place })
      }
    }
    follow().catch((error) => open && setProblem(problemOf(error)))
    return () => {
      open = false
      stopListening()
    }
  }, [joinedIds, terminal])

  return { turns, elsewhere, problem }
}
