import { useEffect, useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { problemOf } from './client.ts'

const POLL_MS = 500

interface Answer<Value> {
  value?: Value
  problem?: Problem
}

/**
 * The answer to `ask`, which must be memoised. The last one stays until the next has come.
 * It is asked again whenever `watch` says so. While `isMoving` holds for the answer, it is asked at a steady pace.
 */
export function useAnswer<Value>(
  ask: () => Promise<Value>,
  watch?: (refresh: () => void) => () => void,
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
    const stopWatching = watch?.(refresh)
    return () => {
      open = false
      clearTimeout(poll)
      stopWatching?.()
    }
  }, [ask, watch, isMoving])
  return answer
}
