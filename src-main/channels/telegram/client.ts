import { setTimeout } from 'node:timers/promises'
import type { ExtensionContext } from '../../extension-api.ts'
import { Api, GrammyError, HttpError, InputFile, type InlineKeyboard } from 'grammy'
import { autoRetry } from '@grammyjs/auto-retry'
import type { Settings } from './settings.ts'

/** The Bot API's own limits. */
export const MAX_IN_MB = 20
export const MAX_OUT_MB = 50
export const MEGABYTE = 2 ** 20

const GIVE_UP_MS = 600_000
const DOWNLOAD_MS = 120_000
const DOWNLOAD_TRIES = 3

/** grammY is typed for a polyfill's signal, and works with Node's. */
export const forGrammy = (signal: AbortSignal) => signal as unknown as Parameters<Api['getMe']>[0]

/** The Bot API, with nothing sent as markup and no token in what is told of a failure. */
export class Client {
  /** Tries once, for polling, which has its own patience. */
  readonly once: Api
  /** Waits out a 429, and tries again after a dropped connection or a server's error. */
  readonly api: Api

  constructor(
    private readonly mb: ExtensionContext,
    private readonly settings: Settings,
    stopped: AbortSignal,
  ) {
    const fetch = (url: string, { method, headers, body, signal }: RequestInit) => {
      const controller = new AbortController()
      if (signal?.aborted) controller.abort()
      signal?.addEventListener('abort', () => controller.abort())
      return mb.fetch(url, { method, headers, body, signal: controller.signal, duplex: 'half' } as RequestInit)
    }
    const options = { apiRoot: settings.api_url, fetch: fetch as never }
    this.once = new Api(settings.bot_token, { ...options, timeoutSeconds: 60 })
    this.api = new Api(settings.bot_token, options)
    this.api.config.use(autoRetry(), async (call, method, payload) => {
      const timeUp = new AbortController()
      const timer = globalThis.setTimeout(() => timeUp.abort(), GIVE_UP_MS).unref()
      const signal = forGrammy(AbortSignal.any([stopped, timeUp.signal]))
      return call(method, payload, signal).finally(() => clearTimeout(timer))
    })
  }

  /** Resolves to the id of the last piece, which has the buttons. */
  async say(chatId: number, text: string, buttons?: InlineKeyboard): Promise<number | undefined> {
    const pieces = split(text)
    let messageId: number | undefined
    for (const [index, piece] of pieces.entries()) {
      const reply_markup = index === pieces.length - 1 ? buttons : undefined
      // For a preview, Telegram would fetch any address that a model wrote.
      const options = { reply_markup, link_preview_options: { is_disabled: true } }
      messageId = (await this.api.sendMessage(chatId, piece, options)).message_id
    }
    return messageId
  }

  async sendFile(chatId: number, { name, path }: { name: string; path: string }): Promise<void> {
    // The name goes into a header unquoted.
    await this.api.sendDocument(chatId, new InputFile(path, name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_')))
  }

  /** Undefined when it is too large. */
  async download(fileId: string, stopped: AbortSignal): Promise<Uint8Array | undefined> {
    const { api_url, bot_token } = this.settings
    const { file_path = '' } = await this.api.getFile(fileId)
    for (let tries = 1; ; tries++) {
      try {
        const signal = AbortSignal.any([stopped, AbortSignal.timeout(DOWNLOAD_MS)])
        return await bodyOf(await this.mb.fetch(`${api_url}/file/bot${bot_token}/${file_path}`, { signal }))
      } catch (error) {
        if (tries === DOWNLOAD_TRIES) throw error
        await setTimeout(tries * 500, undefined, { signal: stopped })
      }
    }
  }

  explain(error: unknown): string {
    const inner = error instanceof HttpError ? error.error : error
    const cause = inner instanceof Error && inner.cause instanceof Error ? inner.cause : inner
    const text = error instanceof GrammyError ? error.description : cause instanceof Error && cause.message
    return (text || String(inner)).replaceAll(this.settings.bot_token.replace(/^\d+:/, ''), '[secret]')
  }
}

async function bodyOf(response: Response): Promise<Uint8Array | undefined> {
  if (!response.ok) {
    await response.body?.cancel()
    throw new Error(`Telegram answered with the status ${response.status}`)
  }
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of response.body ?? []) {
    if ((size += chunk.length) > MAX_IN_MB * MEGABYTE) return undefined
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

const MAX_LENGTH = 4096

/** Pieces that Telegram takes, cut at a paragraph, a line or a word where one is near. */
export function split(text: string): string[] {
  const pieces: string[] = []
  let rest = text
  while (rest.length > MAX_LENGTH) {
    const head = rest.slice(0, MAX_LENGTH)
    const gap = ['\n\n', '\n', ' ']
      .map((mark) => head.lastIndexOf(mark) + mark.length)
      .find((at) => at > MAX_LENGTH / 2)
    const end = gap ?? (/[\ud800-\udbff]$/.test(head) ? MAX_LENGTH - 1 : MAX_LENGTH)
    pieces.push(rest.slice(0, end))
    rest = rest.slice(end)
  }
  // It refuses a message of only white space.
  return [...pieces, rest].filter((piece) => piece.trim())
}
