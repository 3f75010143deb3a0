import { dirname } from 'node:path'
import { parse, TomlError } from 'smol-toml'
import { checkValue, keyName, pastedTextHint } from '../common/schema-check.ts'
import { configSchema, type Config } from '../contract/config.ts'
import { InputError, orUndefined } from '../contract/errors.ts'
import { resolveUserPath } from '../platform/files.ts'
import { refuseNewer } from '../platform/stored-format.ts'
import { isOwnTool } from './minibot-names.ts'
import type { UserFiles } from './user-files.ts'

type Path = readonly PropertyKey[]

export interface LoadedConfig {
  config: Config
  warnings: string[]
  /** Those that the file names with `${secret:NAME}`. */
  secretNames: string[]
  /** What is wrong with the file now, when this is its last good state. */
  mistake?: InputError
}

/** Stands for a secret until a request needs it, so that reading the config never opens the vault. */
export const SECRET_MARK = /\0secret:([^\0]*)\0/g

export function parseConfig(text: string, file: string): LoadedConfig {
  const fail = (line: number, message: string, hint?: string): never => {
    throw new InputError('invalid-config', `${file}:${line}: ${message}`, hint)
  }

  let written: unknown
  try {
    written = parse(text)
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const hint = pastedTextHint(text, error.line) ?? 'Text goes in quotes, and a Windows path in single quotes.'
    fail(error.line, `${error.message.split('\n')[0]}.`, hint)
  }

  refuseNewer('config', written, file, 'botyard_version')

  const secrets: { name: string; path: Path }[] = []
  const expanded = mapStrings(written, [], (value, path) =>
    value.replace(/\$(\$?)\{([^}]*)\}/g, (whole, escaped: string, name: string) => {
      if (escaped) return whole.slice(1)
      if (name.startsWith('secret:')) {
        secrets.push({ name: name.slice('secret:'.length), path })
        return `\0${name}\0`
      }
      const hint = `Set ${name}, or write $\${${name}} for the text itself.`
      return process.env[name] ?? fail(lineOf(text, path), `${keyName(path)} uses ${name}, which is not set.`, hint)
    }),
  )

  const checked = checkValue(configSchema, expanded)
  if (checked.issues) {
    const [{ path = [], message = '', hint } = {}] = checked.issues
    return fail(lineOf(text, path), message, hint)
  }
  for (const { path } of secrets) {
    // Any other setting may be shown in the window or written to a log.
    if (isCredential(path) || valueAt(checked.value, path) === undefined) continue
    const hint =
      'Only api_key, headers, passphrase, an MCP server’s env, and the settings of extensions and channels can.'
    fail(lineOf(text, path), `${keyName(path)} cannot hold a secret.`, hint)
  }
  checked.value.tools.mcp.servers.forEach(({ auth_secret: name }, index) => {
    if (name && !name.startsWith('\0')) secrets.push({ name, path: ['tools', 'mcp', 'servers', index, 'auth_secret'] })
  })
  const { network } = checked.value
  network.ca_file &&= resolveUserPath(dirname(file), network.ca_file)
  // Any tool can be switched off, but switching on one that Botyard lacks does nothing.
  const lacking = Object.entries(checked.value.tools).flatMap(([name, table]) =>
    'enabled' in table && table.enabled && name !== 'mcp' && !isOwnTool(name) ? [['tools', name, 'enabled']] : [],
  )
  const ignored = [...droppedKeys(written, checked.value, []), ...lacking].map(keyName)
  return {
    config: checked.value,
    secretNames: secrets.filter(({ path }) => isCredential(path)).map(({ name }) => name),
    warnings: ignored.length > 0 ? [`${file}: Botyard does not act on ${ignored.join(', ')}.`] : [],
  }
}

const CREDENTIALS = [
  /^llm\0api_key$/,
  /^sandbox\0ssh\0passphrase$/,
  /^providers\0[^\0]*\0(api_key$|headers\0)/,
  /^tools\0mcp\0servers\0\d+\0(auth_secret$|env\0|headers\0)/,
  /^(channels|extensions\0config)\0/,
]

function isCredential(path: Path): boolean {
  return CREDENTIALS.some((pattern) => pattern.test(path.join('\0')))
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, part) => (isTable(value) ? value[part] : undefined), root)
}

function isTable(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === 'object' && value !== null && !(value instanceof Date)
}

function mapStrings(value: unknown, path: Path, change: (text: string, path: Path) => string): unknown {
  if (typeof value === 'string') return change(value, path)
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, [...path, index], change))
  if (!isTable(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, [...path, key], change)]))
}

function droppedKeys(written: unknown, kept: unknown, path: Path): Path[] {
  if (!isTable(written) || !isTable(kept)) return []
  return Object.keys(written).flatMap((key) =>
    key in kept ? droppedKeys(written[key], kept[key], [...path, key]) : [[...path, key]],
  )
}

/** The parser keeps no positions, so look for the first line by which the key has been set. */
function lineOf(text: string, path: Path): number {
  const lines = text.split('\n')
  const key = String(path.findLast((part) => typeof part === 'string'))
  const isSetBy = (count: number) =>
    valueAt(
      orUndefined(() => parse(lines.slice(0, count).join('\n'))),
      path,
    ) !== undefined
  const line = lines.findIndex((candidate, index) => candidate.includes(key) && isSetBy(index + 1))
  return (line >= 0 ? line : lines.findIndex((candidate) => candidate.includes(key))) + 1
}

/** The part of the workspace that its prompts and skills need. */
export interface ConfigSource {
  readonly files: UserFiles
  config(): Promise<Config>
  besideConfig(path: string): string
}
