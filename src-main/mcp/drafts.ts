// Between a server as the window shows it, and as config.toml has it.
import { isDeepStrictEqual } from 'node:util'
import { InputError } from '../contract/errors.ts'
import { firstFree } from '../common/names.ts'
import type { McpDraft } from '../contract/ipc/mcp.ts'
import {
  isSecretVariable,
  isWebAddress,
  soundsSecret,
  withoutPassword,
  type McpConsent,
  type WrittenServer,
} from '../contract/mcp.ts'

const REFERENCE = /(?<!\$)\$\{((?:secret:)?[A-Za-z_]\w*)\}/g
const OWN_SECRETS = 'MCP_'

const referencesIn = (text: string) => [...text.matchAll(REFERENCE)].map(([, name = '']) => name)

export interface Saving {
  changes: WrittenServer
  /** For the vault, by name. */
  secrets: Map<string, string>
  /** Nothing when all stays as it was. */
  consent?: McpConsent
}

export function draftOf(server: WrittenServer, name: string, transport: McpDraft['transport']): McpDraft {
  const { command = '', args = [], cwd = '', url = '' } = server
  const keys = (table: object = {}) => Object.keys(table).map((key) => ({ key }))
  return { name, transport, command, args, cwd, url, env: keys(server.env), headers: keys(headersOf(server)) }
}

/** The window shows `auth_secret` as the header that it stands for. */
function headersOf({ headers, auth_secret }: WrittenServer): Record<string, string> {
  const token = auth_secret?.startsWith('${') ? auth_secret : `\${secret:${auth_secret}}`
  return { ...headers, ...(auth_secret && { Authorization: `Bearer ${token}` }) }
}

/** The secrets that were made for this server's values. */
export function ownSecrets(server: WrittenServer): string[] {
  return [...Object.values(server.env ?? {}), ...Object.values(server.headers ?? {})]
    .flatMap(referencesIn)
    .flatMap((name) => (name.startsWith(`secret:${OWN_SECRETS}`) ? name.slice('secret:'.length) : []))
}

/** A new value gets a name that is not `taken`, so that it never replaces a secret that something else uses. */
export function planSaving(draft: McpDraft, before: WrittenServer | undefined, taken: string[]): Saving {
  const isHttp = draft.transport === 'http'
  check(draft)
  const held = (isHttp ? before && headersOf(before) : before?.env) ?? {}
  const moves = isHttp && URL.parse(before?.url ?? '')?.origin !== URL.parse(draft.url)?.origin
  const secrets = new Map<string, string>()

  function written({ key, value }: McpDraft['env'][number]): string {
    if (value === undefined) {
      if (Object.hasOwn(held, key) && !moves) return held[key] ?? ''
      const message = Object.hasOwn(held, key)
        ? `The saved ${key} is not sent to a new address.`
        : `${key} has no value.`
      throw new InputError('mcp-value-needed', message, 'Enter its value, or remove it.')
    }
    if (value.trim() === '' || referencesIn(value).length > 0) return value
    if (!isHttp && !isSecretVariable(key, value)) return value.replaceAll('${', () => '$${')
    const base = `${OWN_SECRETS}${draft.name}_${key}`.toUpperCase().replace(/\W+/g, '_')
    const name = firstFree(base, (name) => taken.includes(name) || secrets.has(name), '_')
    secrets.set(name, value)
    return `\${secret:${name}}`
  }

  const pairs = isHttp ? draft.headers : draft.env
  const all = Object.fromEntries(pairs.map((pair) => [pair.key, written(pair)]))
  const keepsToken = isHttp && before?.auth_secret && all.Authorization === held.Authorization
  const kept = Object.entries(all).filter(([key]) => !(keepsToken && key === 'Authorization'))
  const table = kept.length > 0 ? Object.fromEntries(kept) : undefined
  const changes: WrittenServer = {
    ...(!before && { name: draft.name.replaceAll('${', () => '$${') }),
    transport: draft.transport,
    command: isHttp ? undefined : draft.command,
    args: isHttp || draft.args.length === 0 ? undefined : draft.args,
    cwd: (!isHttp && draft.cwd) || undefined,
    env: isHttp ? undefined : table,
    url: isHttp ? draft.url : undefined,
    headers: isHttp ? table : undefined,
    auth_secret: keepsToken ? before.auth_secret : undefined,
  }
  const isSame = before && isDeepStrictEqual(draftOf(before, draft.name, draft.transport), draft)
  const isSwitched = before && !(isHttp ? before.url : before.command)
  return { changes, secrets, consent: isSame && !isSwitched ? undefined : consentFor(draft) }
}

export function consentFor({ name, transport, command, args, cwd, url, env, headers }: McpDraft): McpConsent {
  const isHttp = transport === 'http'
  const pairs = isHttp ? headers : env
  const shown = (key: string, value?: string) => {
    if (value === undefined) return 'the value that is saved'
    // A variable such as NODE_OPTIONS is as good as a command, so it must be seen.
    if (referencesIn(value).length > 0) return value
    return isHttp || soundsSecret(key) ? 'the value that you entered' : withoutPassword(value)
  }
  const texts = [...(isHttp ? [url] : [command, ...args, cwd]), ...pairs.map(({ value = '' }) => value)]
  return {
    name,
    ...(isHttp ? { url } : { words: [command, ...args], cwd }),
    values: pairs.map(({ key, value }) => ({ key, shown: shown(key, value) })),
    references: [...new Set(texts.flatMap(referencesIn))],
  }
}

function check({ transport, command, url, env, headers }: McpDraft): void {
  const fail = (message: string, hint: string) => {
    throw new InputError('mcp-bad-server', message, hint)
  }
  if (transport === 'stdio' && !command) fail('The server has no command.', 'Enter the program to run, such as npx.')
  if (transport === 'http' && !isWebAddress(url) && referencesIn(url).length === 0) {
    fail('That is not the address of a server.', 'Start it with https:// or http://, and put any password in a header.')
  }
  const keys = (transport === 'http' ? headers : env).map(({ key }) => key)
  keys.forEach((key, index) => {
    if (!/^[\w.-]+$/.test(key)) fail(`"${key}" cannot be a name.`, 'Use letters, digits, hyphens and underscores.')
    if (keys.indexOf(key) < index) fail(`${key} is given twice.`, 'Remove one of them.')
  })
}
