import { exec } from 'node:child_process'
import { homedir } from 'node:os'
import type { TokenProvider } from '../agent/model.ts'
import { loginShellAdopted } from '../platform/login-shell.ts'
import { extraCertificates } from '../platform/network-settings.ts'
import type { TokenSource } from './tokens.ts'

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
  const options = {
    cwd: homedir(),
    signal,
    timeout: COMMAND_SECONDS * 1000,
    killSignal: 'SIGKILL',
    windowsHide: true,
  } as const
  return new Promise((resolve, reject) => {
    const child = exec(command, options, (error, stdout, stderr) => {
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
