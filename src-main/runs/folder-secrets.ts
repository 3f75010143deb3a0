import { readFile, realpath, stat } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { findTokens, type Finding } from '../agent/token-rules.ts'
import { escapeRegExp } from '../platform/escape.ts'
import { isWithin, walk } from '../platform/files.ts'

const ENV_FILE = /^\.env(rc|[._-].+)?$|\.env$/i
const EXAMPLE_FILE = /example|sample|template|\.dist$/i
const SSH_KEY_FILE = /^id_(rsa|dsa|ecdsa|ed25519)[\w-]*$/
const MAYBE_KEY_FILE = /key|^id_|^identity$|\.(pem|ppk|p8)\b/i
const KEY_HEADER = /^(-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key)/m
const PASSED_OVER = new Set(['.git', 'node_modules', 'site-packages', '__pycache__'])
const MAX_FILE_BYTES = 256 * 1024

/** A value in quotes may go over several lines. */
const SETTING =
  /^[ \t]*(#[ \t]*)?(?:export[ \t]+)?([A-Za-z_][\w.-]*)(?:[ \t]*=|(?<!#.*):[ \t])[ \t]*((["'`])(?:(?!\4)[^\n])*\n[^]{0,16000}?\4(?=[ \t\r]*(?:#.*)?$)|.*?)[ \t\r]*$/gm
/** The end of a line, also as `cat -A` shows it, or the next setting where lines have been joined. */
const SETTING_END = String.raw`(?=[ \t\r]*$|(?:\^M)?\$$|\s+[A-Za-z_]\w*=)`
const KEY_LINE = /^[A-Za-z\d+/]{20,}=*/gm
const SECRET_NAME =
  /(?<!mon|tur)keys?(?![a-z])|secret|(?<!max_|num_|output_)token(?!iz)|(?<!by)pass(?!port)|pwd?(?![a-z])|credential|auth(?!ors?\b|or_)|salt|dsn/i
/** Such a setting says where a secret is, or of what kind. */
const ABOUT_A_SECRET = /[_.-](file|path|dir|folder|host|domain|name|type|method|provider|region|algorithm|ttl)$/i
/** Stand-ins for a password, which would mask those words in all of a project. */
const STAND_IN =
  /^(postgres|password|secret|changeme|example|default|localhost|mongodb|development|production|https?:[^@?]*)$/i
const VARIABLE = /^\$(\{.*|\(.*|[A-Z_\d]+)$/

/** The secrets in a folder's `.env` files and private keys. They are looked for beside the run, nearest the top first. */
export class FolderSecrets {
  /** Settings whose values are too ordinary to mask wherever they turn up. */
  private readonly settings: { pattern: RegExp; source: string }[] = []
  private allowedText = ''
  private isStopped = false

  /** `allowed` names files, relative to the folder, whose secrets the bot may read. */
  constructor(
    private readonly folder: string | undefined,
    private readonly allowed: readonly string[],
  ) {}

  readonly find = (text: string): Finding[] => {
    const findings = findTokens(text).filter(({ start, end }) => !this.allowedText.includes(text.slice(start, end)))
    for (const { pattern, source } of /[=:]/.test(text) ? this.settings : []) {
      for (const { 0: line, index } of text.matchAll(pattern)) {
        const start = index + (/^[^=:]*[=:][ \t]*/.exec(line)?.[0].length ?? 0)
        if (!this.allowedText.includes(line)) findings.push({ start, end: index + line.length, source })
      }
    }
    return findings
  }

  /** Tells `hide` each file's secrets, and waits for `onTop` once those at the top are known. Never rejects. */
  async search(
    hide: (values: string[], source: string) => void,
    onTop: () => unknown,
    onlyFile?: string,
  ): Promise<void> {
    const { folder } = this
    if (!folder) return
    const allowed = new Set(this.allowed.map((path) => posix.normalize(path.replaceAll('\\', '/'))))
    for (const path of allowed) this.allowedText += `${await readSmall(folder, path)}\n`
    for await (const { parent, entries } of walk(folder, PASSED_OVER)) {
      for (const { name } of entries) {
        const isEnv = ENV_FILE.test(name) && !EXAMPLE_FILE.test(name)
        if (!isEnv && !MAYBE_KEY_FILE.test(name)) continue
        const path = posix.join(parent, name)
        if (allowed.has(path) || (onlyFile ?? path) !== path) continue
        const text = await readSmall(folder, path)
        if (isEnv) hide(this.valuesIn(text, path), inWords(path))
        else if (SSH_KEY_FILE.test(name) || KEY_HEADER.test(text))
          hide(text.match(KEY_LINE) ?? [], `the private key ${path}`)
      }
      if (parent === '') await onTop()
      if (this.isStopped || onlyFile !== undefined) return
    }
  }

  stop(): void {
    this.isStopped = true
  }

  /** Read by lines, since an old key that is commented out or set twice is still a key. */
  private valuesIn(text: string, path: string): string[] {
    const values: string[] = [...(text.match(/^[A-Za-z\d+/]{40,}=*/gm) ?? [])]
    const lines: string[] = []
    for (const [, comment, name = '', written = ''] of text.matchAll(SETTING)) {
      const value = /^(["'`])(.*)\1/s.exec(written)?.[2] ?? written.replace(/\s+#.*/, '')
      const isNamedSo = SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name) && !VARIABLE.test(value)
      const isSecret = isNamedSo || looksRandom(value)
      if (isSecret) values.push(...value.split('\n'), /:\/\/[^:/]*:([^@]+)@/.exec(value)?.[1] ?? '')
      if (value && !comment) lines.push(`${escapeRegExp(name)}[ \\t]*[=:][ \\t]*${escapeRegExp(written)}`)
    }
    if (lines.length > 0)
      this.settings.push({
        pattern: new RegExp(`(?<!\\w)(?:${lines.join('|')})${SETTING_END}`, 'gm'),
        source: inWords(path),
      })
    const secrets = values.filter((value) => !STAND_IN.test(value) || looksRandom(value))
    // `cat` shows a file in UTF-16, as PowerShell writes it, with a zero between its letters.
    return [...secrets, ...secrets.filter(({ length }) => length >= 6).map((value) => [...value].join('\0'))]
  }
}

const inWords = (envFile: string) => `the values in ${envFile}`

function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Za-z\d]{8,}/g) ?? []
  // A name such as sales2024 goes between letters and digits once or twice.
  const isMixed = (run: string) => (run.match(/\d+|\D+/g) ?? []).length > 3
  return /:\/\/[^/]*:[^/]*@/.test(value) || runs.some((run) => run.length > 20 || isMixed(run))
}

/** Empty for what cannot be read, or lies outside the folder. */
async function readSmall(folder: string, path: string): Promise<string> {
  try {
    const file = await realpath(join(folder, path))
    const stats = await stat(file)
    if (!isWithin(folder, file) || !stats.isFile() || stats.size > MAX_FILE_BYTES) return ''
    const bytes = await readFile(file)
    return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes)
  } catch {
    return ''
  }
}
