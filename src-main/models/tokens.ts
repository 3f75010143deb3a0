import { BotyardError, messageOf } from '../contract/errors.ts'
import { abortable } from './abortable.ts'
import { presentable, statusOf } from './failures.ts'

export interface TokenSource {
  /** What gives the token, as the subject of a sentence. */
  title: string
  remedy: string
  /** `fresh` says that the last one was refused, so none may come from a cache. */
  get(fresh: boolean, signal: AbortSignal): unknown
}

/** Signs requests in with a token that may expire at any time. */
export class Tokens {
  current?: string
  /** To mask in errors. */
  readonly seen = new Set<string>()

  constructor(readonly source: TokenSource) {}

  /** Asks for a token before `request`, and once more if the server refuses it. */
  async use<Result>(signal: AbortSignal, request: () => Promise<Result>): Promise<Result> {
    const token = await this.ask(false, signal)
    try {
      return await request()
    } catch (error) {
      if (statusOf(error) !== 401 || (await this.ask(true, signal)) === token) throw error
      return request()
    }
  }

  private async ask(fresh: boolean, signal: AbortSignal): Promise<string> {
    const { title, remedy } = this.source
    const given = await abortable(signal, async (own) => await this.source.get(fresh, own)).catch((error: unknown) => {
      signal.throwIfAborted()
      if (error instanceof BotyardError) throw error
      const reason = presentable(messageOf(error), [...this.seen])
      throw new BotyardError('model-token-failed', `${title} gave no token: ${reason}`, remedy)
    })
    const token = typeof given === 'string' ? given.trim().replace(/^Bearer +/i, '') : ''
    if (!/^[!-~]+$/.test(token)) {
      const fault = token ? 'more than a token: a token is one line with no spaces' : 'no token'
      throw new BotyardError('model-token-failed', `${title} gave ${fault}.`, remedy)
    }
    this.seen.add(token)
    return (this.current = token)
  }
}

export function signedIn<Result>(
  { tokens }: { tokens?: Tokens },
  signal: AbortSignal,
  request: () => Promise<Result>,
): Promise<Result> {
  return tokens ? tokens.use(signal, request) : request()
}
