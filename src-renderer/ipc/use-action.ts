import { useState } from 'react'
import type { Problem } from '../../src-main/contract/errors.ts'
import { problemOf } from './client.ts'

/** Work behind a button: whether it is going, and how it failed the last time. */
export function useAction(work: () => Promise<void>) {
  const [state, setState] = useState<{ pending: boolean; problem?: Problem }>({ pending: false })
  function start() {
    if (state.pending) return
    setState({ pending: true })
    work().then(
      () => setState({ pending: false }),
      (error) => setState({ pending: false, problem: problemOf(error) }),
    )
  }
  return { ...state, start }
}
