import { useEffect, useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { listen, problemOf } from '../ipc/client.ts'
import { onRunStatus } from './store.ts'

const POLL_MS = 500

interface Answer<Value> {
  value?: Value
  problem?: Problem
}

/**
 * The answer to `ask`, which must be memoised. The last one stays until the next has come.
 * A `live` one is asked again whenever the history may have changed. While `isMoving` holds for the answer, it is
 * asked at a steady pace instead.
 */
export function useAnswer<Value>(
  ask: () => Promise<Value>,
  freshness: 'live' | 'once',
  isMoving?: (value: Value) => boolean,
): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value>>({})
  useEffect(() => {
    let open = true
    let asking = false
    let stale = false
    let poll: ReturnType<typeof setTimeout> | undefined
    async function askUntilFresh() {
      asking = true
      while (stale && open && !poll) {
        stale = false
        const next: Answer<Value> = await ask().then(
          (value) => ({ value }),
          (error) => ({ problem: problemOf(error) }),
        )
        if (open) setAnswer(next)
        if (open && next.value !== undefined && isMoving?.(next.value)) poll = setTimeout(pollAgain, POLL_MS)
      }
      asking = false
    }
    function refresh() {
      stale = true
      if (!asking) void askUntilFresh()
    }
    function pollAgain() {
      poll = undefined
      refresh()
    }
    refresh()
    const stops = freshness === 'live' ? [onRunStatus(refresh), listen('runs.changed', refresh), onFocus(refresh)] : []
    return () => {
      open = false
      clearTimeout(poll)
      for (const stop of stops) stop()
    }
  }, [ask, freshness, isMoving])
  return answer
}

function onFocus(listener: () => void): () => void {
  window.addEventListener('focus', listener)
  return () => window.removeEventListener('focus', listener)
}
