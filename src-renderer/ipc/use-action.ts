import { useMutation } from '@tanstack/react-query'

interface Job<Value> {
  work?: () => Promise<Value>
}

/** The mutation cache keeps its variables, and `work` may hold a typed key, so it is taken out of them. */
async function runOnce<Value>(job: Job<Value>): Promise<Value | undefined> {
  const { work } = job
  delete job.work
  return work?.()
}

/** A mutation behind several buttons that share one place for their outcome. It ignores a start while it is pending. */
export function useSharedAction<Value>() {
  const { mutate, isPending, data, error, reset } = useMutation({ mutationFn: runOnce<Value> })
  function start(work: () => Promise<Value>): void {
    if (!isPending) mutate({ work })
  }
  return { start, isPending, data, error, reset }
}

/** The same, behind one button. */
export function useAction(work: () => Promise<void>) {
  const { start, isPending, error } = useSharedAction()
  return { start: () => start(work), isPending, error }
}
