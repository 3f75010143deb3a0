import { setTimeout } from 'node:timers/promises'
import { GrammyError } from 'grammy'
import type { Message, Update } from 'grammy/types'
import type { ChannelHost } from '../../extension-api.ts'
import { withLock } from '../../platform/lock.ts'
import { forGrammy, type Client } from './client.ts'

const POLL_SECONDS = 30
const MAX_PAUSE_SECONDS = 30
/** The parts of an album come as separate messages, and nothing marks the last. */
const ALBUM_MS = 1000
const LOCK_RETRY_MS = 1000
/** Two that ask at the same moment both step back, and try again. */
const LOCK_PATIENCE_MS = 200

export interface Polling {
  client: Client
  host: ChannelHost
  lockFolder: string
  /** Must not reject. An album comes once, as its first update with the `rest` of its messages. */
  handle: (update: Update, botName: string, rest: Message[]) => Promise<void>
}

const pause = (ms: number, signal: AbortSignal) => setTimeout(ms, undefined, { signal }).catch(() => {})
const albumOf = ({ message }: Update) => message?.media_group_id && `${message.chat.id} ${message.media_group_id}`

/** Telegram serves one poller of a bot, so each process waits for a lock. Ends when `stopped` aborts. */
export async function pollInTurn(polling: Polling, stopped: AbortSignal): Promise<void> {
  const waiting = 'Another Botyard process receives the messages. This one takes over when it ends.'
  const wait = () => (polling.host.setStatus('waiting', waiting), pause(LOCK_RETRY_MS, stopped))
  while (!stopped.aborted) await withLock(polling.lockFolder, LOCK_PATIENCE_MS, wait, () => poll(polling, stopped))
}

async function poll({ client, host, handle }: Polling, signal: AbortSignal): Promise<void> {
  const api = client.once
  const allowed_updates = ['message', 'callback_query'] as const
  /** Set while there are updates that Telegram does not know to be handled. */
  let offset: number | undefined
  let botName: string | undefined
  let failures = 0
  let timeout = 0
  let partsSeen = 0
  while (!signal.aborted) {
    try {
      botName ??= (await api.getMe(forGrammy(signal))).username
      const updates = await api.getUpdates({ offset, timeout, allowed_updates }, forGrammy(signal))
      host.setStatus('ready', `Connected as @${botName}.`)
      offset = undefined
      failures = 0
      timeout = POLL_SECONDS
      const parts = updates.filter(albumOf)
      if (parts.length > partsSeen) {
        // They stay with Telegram until no more come, so that a stop meanwhile loses none.
        partsSeen = parts.length
        await pause(ALBUM_MS, signal)
        continue
      }
      partsSeen = 0
      for (const update of updates) {
        if (signal.aborted) break
        const [first = update, ...later] = parts.filter((part) => albumOf(part) === albumOf(update))
        const rest = later.flatMap(({ message }) => message ?? [])
        if (first === update) await handle(update, botName, rest)
        // One whose file was still being fetched is left for the next poller.
        if (!signal.aborted) offset = update.update_id + 1
      }
    } catch (error) {
      if (signal.aborted) break
      const refusal = error instanceof GrammyError ? error : undefined
      if (refusal?.error_code !== 429) host.setStatus('failed', describe(refusal?.error_code, client.explain(error)))
      // The next poll returns at once, so that the status is soon true again.
      timeout = 0
      await pause(1000 * (refusal?.parameters.retry_after ?? Math.min(2 ** failures++ / 2, MAX_PAUSE_SECONDS)), signal)
    }
  }
  // Or the process that takes over would answer them again.
  if (offset) await api.getUpdates({ offset, limit: 1 }, forGrammy(AbortSignal.timeout(2000))).catch(() => {})
}

function describe(status: number | undefined, why: string): string {
  if (status === 401 || status === 404) return 'Telegram does not know this token. Copy it again from @BotFather.'
  if (status === 409) return `Another program receives this bot's messages. Stop it, or make another bot. (${why})`
  return `Telegram cannot be reached (${why}). Botyard keeps trying.`
}
