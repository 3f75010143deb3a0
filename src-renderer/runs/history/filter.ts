import type { HistoryFilter } from '../../../src-main/contract/run-history.ts'
import { createLastingStore } from '../../ui/lasting-store.ts'

export const useFilter = createLastingStore<HistoryFilter>('history-filter', {})

export function isFiltering({ text, status, botName, changesWaiting }: HistoryFilter): boolean {
  return Boolean(text?.trim() || status || botName || changesWaiting)
}

export function clearFilter(): void {
  useFilter.setState({}, true)
}
