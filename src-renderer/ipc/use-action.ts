import { useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { problemOf } from './client.ts'

/** Work behind several buttons that share one place for their outcome. */
export function useAttempt<Value>() {
  const [state, setState] = useState<{ pending: boolean; value?: Value; problem?: Problem }>({ pending: false })

  function start(work: () => Promise<Value>) {
    if (state.pending) return
    setState({ pending: true })
    work().then(
      (value) => setState({ pending: false, value }),
      (error) => setState({ pending: false, problem: problemOf(error) }),
    )
  }

  return { ...state, start, dismiss: () => setState({ pending: false }) }
}

/** Work behind a button: whether it is going, and how it failed the last time. */
export function useAction(work: () => Promise<void>) {
  const { pending, problem, start } = useAttempt()
  return { pending, problem, start: () => start(work) }
}
