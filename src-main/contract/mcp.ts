// Free of zod, because the window holds it.
import type { Problem } from './errors.ts'

const LONGEST_SERVER_PART = 24
const CREDENTIAL_WORD = /(^|[_.-])(key|token|secret|pass|passwd|passphrase|pat|credentials?|authorization|cookie)$/i
/** As in PGPASSWORD. No harmless word ends in these. */
const CREDENTIAL_ENDING = /(password|(api|access|secret|private)key|(api|access|auth)token|clientsecret)$/i
const URL_PASSWORD = /^(\s*[a-z][\w+.:-]*:\/\/[^\s/:]*:)[^\s/]+@/i

export interface McpToolSummary {
  /** As the server names it. */
  name: string
  /** As the model, `tools_allow` and `require_approval` name it. */
  fullName: string
  description: string
  enabled: boolean
}

export interface McpStatus {
  state: 'off' | 'idle' | 'starting' | 'ready' | 'failed'
  /** Why it failed, or why it was last restarted. */
  problem?: Problem
  stderr: string
  /** Known once it has started. */
  tools?: McpToolSummary[]
}

/** A server's table in config.toml, with nothing expanded. */
export interface WrittenServer {
  name?: string
  enabled?: boolean
  transport?: string
  command?: string
  args?: string[]
  env?: Record<string, string>
  cwd?: string
  url?: string
  headers?: Record<string, string>
  auth_secret?: string
  enabled_tools?: string[]
  disabled_tools?: string[]
}

/** What the user must agree to before the window adds, changes or switches on a server. */
export interface McpConsent {
  name: string
  url?: string
  words?: string[]
  cwd?: string
  values: { key: string; shown: string }[]
  /** The variables, and the secrets as `secret:NAME`, that it would newly be given. */
  references: string[]
}

/** How the names of a server's tools begin. `__` occurs only at its end, so no server's stem begins another's. */
export function toolStem(prefix: string, server: string): string {
  const plain = server.replace(/[^A-Za-z0-9-]+/g, '_').replace(/^_|_$/g, '')
  const fits = plain && plain.length <= LONGEST_SERVER_PART
  return `${prefix}_${fits ? plain : plain.slice(0, LONGEST_SERVER_PART - 7) + shortHash(server)}__`
}

/** Seven characters that tell similar names apart. */
export function shortHash(text: string): string {
  const hash = [...text].reduce((sum, letter) => (Math.imul(sum, 31) + (letter.codePointAt(0) ?? 0)) >>> 0, 0)
  return hash.toString(36).padStart(7, '0')
}

export function isWebAddress(text: string): boolean {
  const url = URL.parse(text)
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password
}

/** Whether a variable or header of this name is likely to hold a credential. GIT_ASKPASS and AUTH_MODE are not. */
export function soundsSecret(key: string): boolean {
  return CREDENTIAL_WORD.test(key) || CREDENTIAL_ENDING.test(key)
}

/** A secret is masked wherever it occurs, so a value such as "production" must not count as one. */
export function isSecretVariable(key: string, value: string): boolean {
  return soundsSecret(key) || URL_PASSWORD.test(value)
}

export function withoutPassword(url: string): string {
  return url.replace(URL_PASSWORD, '$1[secret]@')
}
