import type { BotChanges, ShownBot } from '../../src-main/contract/bot.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import { guardUnsavedWork } from '../app/unsaved.ts'
import { call, problemOf } from '../ipc/client.ts'
import { queryClient, refresh, sharedQuery } from '../ipc/queries.ts'
import { createSessionStore } from '../ui/stores.ts'
import { botsQuery } from '../workspace/queries.ts'

const SAVE_DELAY_MS = 400

/** What is on screen and not in the file: for a moment with the user's own bot, and until saved with a built-in. */
export interface Draft {
  /** Still shown if its file goes, so that the typing does not go with it. */
  bot: ShownBot
  changes: BotChanges
  /** Why it could not be saved. */
  problem?: Problem
}

interface Builder {
  /** The bot whose builder is open. Without one, the screen asks for a task. */
  selected?: string
  /** The choices on that first screen, which change no bot. */
  ask?: { bot?: string; folder?: string; model?: string; isSample?: boolean }
  drafts: Record<string, Draft>
  task: string
  /** The log that was chosen for the next run of one bot. */
  log?: { bot: string; path: string }
}

export const useBuilder = createSessionStore<Builder>('bot-builder', { drafts: {}, task: '' })
export const botDefaultsQuery = sharedQuery('bots.defaults', ['config'])

export function draftIn(drafts: Builder['drafts'], id: string): Draft | undefined {
  return Object.hasOwn(drafts, id) ? drafts[id] : undefined
}

const draftOf = (id: string) => draftIn(useBuilder.getState().drafts, id)

export const changesOf = (id: string): BotChanges => draftOf(id)?.changes ?? {}

function setDraft(id: string, draft?: Draft): void {
  const others = Object.entries(useBuilder.getState().drafts).filter(([other]) => other !== id)
  useBuilder.setState({ drafts: Object.fromEntries(draft ? [...others, [id, draft]] : others) })
}

export function discardDraft(id: string): void {
  setDraft(id)
}

export const logFor = ({ log }: Builder, id: string) => (log?.bot === id ? log.path : undefined)

export function selectBot(id: string | undefined): void {
  useBuilder.setState({ selected: id })
}

let timer: ReturnType<typeof setTimeout> | undefined
let saving = Promise.resolve()

export function editBot(bot: ShownBot, changes: BotChanges): void {
  const draft = draftOf(bot.id)
  setDraft(bot.id, { ...draft, bot, changes: { ...draft?.changes, ...changes } })
  clearTimeout(timer)
  timer = setTimeout(() => void saveDrafts(bot.id), SAVE_DELAY_MS)
}

/** Never rejects: a failure stays with its draft, until the user edits again or retries. */
export function saveDrafts(retry?: string): Promise<void> {
  const isDue = ({ bot, problem }: Draft) => !bot.builtIn && (!problem || bot.id === retry)
  return (saving = saving.then(async () => {
    for (const draft of Object.values(useBuilder.getState().drafts).filter(isDue)) await save(draft)
  }))
}

async function save({ bot: { id }, changes }: Draft): Promise<void> {
  try {
    const saved = await call('bots.save', { bot: id, changes })
    showInList(saved)
    const sent: Record<string, unknown> = changes
    const since = Object.entries(changesOf(id)).filter(([key, value]) => value !== sent[key])
    setDraft(id, since.length > 0 ? { bot: saved, changes: Object.fromEntries(since) } : undefined)
  } catch (error) {
    const draft = draftOf(id)
    if (draft) setDraft(id, { ...draft, problem: problemOf(error) })
  }
}

/** At once, since waiting for the list would show the old text for a moment. */
export function showInList(bot: ShownBot, replaces = bot.id): void {
  // This drops any older answer that is still on its way.
  void refresh(botsQuery)
  queryClient.setQueryData(botsQuery.queryKey, (listing) => {
    if (!listing) return undefined
    const { items } = listing
    const isListed = items.some(({ id }) => id === replaces)
    return { ...listing, items: isListed ? items.map((item) => (item.id === replaces ? bot : item)) : [bot, ...items] }
  })
}

guardUnsavedWork(() =>
  Object.values(useBuilder.getState().drafts).some(
    ({ bot, changes }) => !bot.builtIn || (changes.prompt ?? bot.prompt).trim() !== bot.prompt,
  ),
)

// A reload may have cut a save short.
void saveDrafts()
