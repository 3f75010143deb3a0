import type { BatchSummary } from '../../../src-main/contract/batches.ts'
import type { Conversation, HistoryFilter, HistoryPage } from '../../../src-main/contract/run-history.ts'
import { createSessionStore } from '../../ui/stores.ts'

/** A line of the history. */
export type Entry = { id: string; at: number } & ({ conversation: Conversation } | { batch: BatchSummary })

/** Newest first. A batch that is older than all the runs so far waits for the page that reaches it. */
export function entriesOf(
  { conversations, more }: HistoryPage,
  batches: BatchSummary[],
  filter: HistoryFilter,
): Entry[] {
  const entries: Entry[] = conversations.map((conversation) => ({
    id: conversation.lastId,
    at: conversation.startedAt,
    conversation,
  }))
  for (const batch of batches.filter((batch) => matchesFilter(batch, filter))) {
    const place = entries.findIndex(({ at }) => at < batch.createdAt)
    if (place >= 0 || !more)
      entries.splice(place < 0 ? entries.length : place, 0, { id: batch.id, at: batch.createdAt, batch })
  }
  return entries
}

/** Under "Changes waiting", the items that have some are listed in the batch's place. */
function matchesFilter(batch: BatchSummary, { text = '', status, botName, changesWaiting }: HistoryFilter): boolean {
  const shownAs = batch.status === 'running' ? 'going' : batch.status === 'out-of-budget' ? 'stopped' : batch.status
  if (changesWaiting || (status && status !== shownAs) || (botName !== undefined && botName !== batch.botName))
    return false
  const searched = ['batch', batch.id, batch.task, batch.botName, batch.model, batch.folder].join('\n').toLowerCase()
  return text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => searched.includes(word))
}

export const useFilter = createSessionStore<HistoryFilter>('history-filter', {})

export function isFiltering({ text, status, botName, changesWaiting }: HistoryFilter): boolean {
  return Boolean(text?.trim() || status || botName || changesWaiting)
}

export function clearFilter(): void {
  useFilter.setState({}, true)
}
