import { useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { problemOf } from '../ipc/client.ts'

/** Like `useAction`, for several buttons that share one place for their outcome. */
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
