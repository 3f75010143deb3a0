import { useEffect, useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { listen, problemOf } from '../ipc/client.ts'
import { onRunStatus } from './store.ts'

interface Answer<Value> {
  value?: Value
  problem?: Problem
}

/**
 * The answer to `ask`, which must be memoised. The last one stays until the next has come.
 * A `live` one is asked again whenever the history may have changed.
 */
export function useAnswer<Value>(ask: () => Promise<Value>, freshness: 'live' | 'once'): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value>>({})
  useEffect(() => {
    let open = true
    let asking = false
    let stale = false
    async function askUntilFresh() {
      asking = true
      while (stale && open) {
        stale = false
        const next = await ask().then(
          (value) => ({ value }),
          (error) => ({ problem: problemOf(error) }),
        )
        if (open) setAnswer(next)
      }
      asking = false
    }
    function refresh() {
      stale = true
      if (!asking) void askUntilFresh()
    }
    refresh()
    const stops = freshness === 'live' ? [onRunStatus(refresh), listen('runs.changed', refresh), onFocus(refresh)] : []
    return () => {
      open = false
      for (const stop of stops) stop()
    }
  }, [ask, freshness])
  return answer
}

function onFocus(listener: () => void): () => void {
  window.addEventListener('focus', listener)
  return () => window.removeEventListener('focus', listener)
}
