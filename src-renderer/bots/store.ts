import { createLastingStore } from '../ui/lasting-store.ts'

/** What the user has put in the run form. Whatever is unset comes from the bot, or else from the workspace. */
interface RunDraft {
  bot?: string
  folder?: string
  tools: string[]
  model?: string
  task: string
}

export const useRunDraft = createLastingStore<RunDraft>('run-draft', { tools: [], task: '' })

export function editDraft(change: Partial<RunDraft>): void {
  useRunDraft.setState(change)
}
