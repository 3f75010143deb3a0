import { parse, TomlError } from 'smol-toml'
import { configSchema, type Config } from '../contract/config.ts'
import { InputError } from '../contract/errors.ts'
import { checkValue, keyName } from '../contract/schema-issues.ts'

type Path = readonly PropertyKey[]

export interface LoadedConfig {
  config: Config
  warnings: string[]
}

export function parseConfig(text: string, file: string): LoadedConfig {
  const fail = (line: number, message: string, hint?: string): never => {
    throw new InputError('invalid-config', `${file}:${line}: ${message}`, hint)
  }

  let written: unknown
  try {
    written = parse(text)
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    const hint = 'Text goes in quotes, and a Windows path in single quotes.'
    fail(error.line, `${error.message.split('\n')[0]}.`, hint)
  }

  const expanded = mapStrings(written, [], (value, path) =>
    value.replace(/\$(\$?)\{([^}]*)\}/g, (whole, escaped: string, name: string) => {
      if (escaped) return whole.slice(1)
      const hint = `Set ${name}, or write $\${${name}} for the text itself.`
      return process.env[name] ?? fail(lineOf(text, path), `${keyName(path)} uses ${name}, which is not set.`, hint)
    }),
  )

  const checked = checkValue(configSchema, expanded)
  if (checked.issues) {
    const [{ path = [], message = '', hint } = {}] = checked.issues
    return fail(lineOf(text, path), message, hint)
  }
  const ignored = droppedKeys(written, checked.value, []).map(keyName)
  return {
    config: checked.value,
    warnings: ignored.length > 0 ? [`${file}: Botyard does not act on ${ignored.join(', ')}.`] : [],
  }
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
  const isSetBy = (count: number) => {
    try {
      const table: unknown = parse(lines.slice(0, count).join('\n'))
      return path.reduce((value, part) => (isTable(value) ? value[part] : undefined), table) !== undefined
    } catch {
      return false
    }
  }
  const line = lines.findIndex((candidate, index) => candidate.includes(key) && isSetBy(index + 1))
  return (line >= 0 ? line : lines.findIndex((candidate) => candidate.includes(key))) + 1
}
