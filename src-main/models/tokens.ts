import { exec } from 'node:child_process'
import { homedir } from 'node:os'
import type { TokenProvider } from '../agent/model.ts'
import { BotyardError, messageOf } from '../contract/errors.ts'
import { abortable } from '../platform/async.ts'
import { loginShellAdopted } from '../platform/login-shell.ts'
import { extraCertificates } from '../platform/network-settings.ts'
import { presentable, statusOf } from './server-wording.ts'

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

const AZURE_SCOPE = 'https://cognitiveservices.azure.com/.default'
const COMMAND_SECONDS = 60
const KEEP_MS = 60_000

export function callerSource(provider: TokenProvider): TokenSource {
  return {
    title: 'The token provider',
    remedy: 'Check the function that you gave as tokenProvider.',
    get: () => provider(),
  }
}

export function entraSource(scope = AZURE_SCOPE, caFile?: string): TokenSource {
  let provider: Promise<() => Promise<string>> | undefined
  async function connect() {
    // This also waits for the PATH, on which the Azure CLI is looked for.
    const extra = await extraCertificates(caFile)
    const { withUsualCertificates } = await import('../platform/network-fetch.ts')
    const { DefaultAzureCredential, getBearerTokenProvider } = await import('@azure/identity')
    const options = extra.length > 0 ? { tlsOptions: { ca: withUsualCertificates(extra) } } : {}
    // It keeps a token until shortly before it expires.
    return getBearerTokenProvider(new DefaultAzureCredential(options), scope)
  }
  return {
    title: 'Microsoft Entra ID',
    remedy:
      'Sign in with "az login", or set AZURE_CLIENT_ID, AZURE_TENANT_ID and AZURE_CLIENT_SECRET. The account needs a role such as Cognitive Services OpenAI User.',
    async get(fresh) {
      if (fresh || !provider) provider = connect()
      return (await provider)()
    },
  }
}

export function commandSource(command: string, place: string): TokenSource {
  let kept: { token: string; until: number } | undefined
  return {
    title: 'The token command',
    remedy: `Try it in a terminal: it must print the token alone, and ask nothing. It is ${place}.`,
    async get(fresh, signal) {
      if (!fresh && kept && Date.now() < kept.until) return kept.token
      await loginShellAdopted()
      kept = { token: await outputOf(command, signal), until: Date.now() + KEEP_MS }
      return kept.token
    },
  }
}

/** Node's own error quotes the command, which may hold a secret. */
function outputOf(command: string, signal: AbortSignal): Promise<string> {
  // Not the current folder, where a bot may have left a script or a settings file for the command to pick up.
  const options = { cwd: homedir(), signal, timeout: COMMAND_SECONDS * 1000, windowsHide: true }
  return new Promise((resolve, reject) => {
    const child = exec(command, { ...options, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout)
      const how = error.killed
        ? `did not end within ${COMMAND_SECONDS} seconds`
        : `ended with ${error.signal ?? `status ${error.code}`}`
      const said = stdout.trim() ? stderr.replaceAll(stdout.trim(), '***') : stderr
      reject(new Error(`it ${how}. ${said}`))
    })
    child.stdin?.end()
  })
}
