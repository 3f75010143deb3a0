import type { BatchChoices, BatchEach, BatchLimits } from '../../src-main/contract/batches.ts'
import { createLastingStore } from '../ui/lasting-store.ts'

interface Choices extends BatchLimits {
  each: BatchEach | 'once'
  /** Patterns, as they were typed. */
  names: string
}

/** How the next task is to be repeated. */
export const useChoices = createLastingStore<Choices>('batch-choices', { each: 'once', names: '' })

/** Nothing for a task that runs once. */
export function chosenBatch(): BatchChoices | undefined {
  const { each, names, ...limits } = useChoices.getState()
  const match = names.split(',').flatMap((pattern) => pattern.trim() || [])
  return each === 'once' ? undefined : { each, match, ...limits }
}
