import { readFile } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import { parse as parseForPatch, patch } from '@decimalturn/toml-patch'
import { parse } from 'smol-toml'
import type { Config, ConfigEdit, ConfigStep } from '../contract/config.ts'
import { BotyardError } from '../contract/errors.ts'
import { ifExists, readUserText } from '../platform/files.ts'
import { parseConfig } from './config-file.ts'
import type { UserFiles } from './user-files.ts'

type Table = Record<string, unknown>

/** Edits the text as it was written, so that variables stay unexpanded. A broken file is left alone. */
export async function editConfig(
  file: string,
  files: UserFiles,
  plan: (config: Config) => ConfigStep[],
): Promise<void> {
  const raw = await ifExists(readFile(file, 'utf8'))
  const before = raw === undefined ? '' : await readUserText(file)
  const after = applyEdits(before, plan(parseConfig(before, file).config))
  if (after === before) return
  parseConfig(after, file)
  await files.save(file, raw?.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after, before)
}

function applyEdits(text: string, edits: ConfigStep[]): string {
  return edits.reduce((soFar: string, edit) => {
    if (typeof edit === 'function') return edit(soFar)
    const source =
      edit.value === undefined && !edit.from && !edit.secret ? soFar : withTable(soFar, edit.path.slice(0, -1))
    const patched = patch(source, edited(parseForPatch(source) as Table, edit))
    const result = withLostComments(soFar, patched.replace(/([^\n])$/, '$1\n'))
    // One parser checks the other's work.
    const meaning = (toml: string) => parse(toml, { integersAsBigInt: 'asNeeded' })
    if (isDeepStrictEqual(structuredClone(meaning(result)), structuredClone(edited(meaning(source), edit))))
      return result
    const hint = `Nothing was changed. Set ${edit.path.join('.')} in a text editor.`
    throw new BotyardError('config-not-editable', 'config.toml is laid out in a way that Botyard cannot edit.', hint)
  }, text)
}

function edited(root: Table, { path, value, from, secret }: ConfigEdit): Table {
  const escape = (item: unknown) => (typeof item === 'string' ? item.replaceAll('${', () => '$${') : item)
  const literal = Array.isArray(value) ? value.map(escape) : escape(value)
  const next = from ? valueAt(root, from) : secret ? `\${secret:${secret}}` : literal
  const key = path.at(-1) ?? ''
  if (next === undefined) Reflect.deleteProperty(valueAt(root, path.slice(0, -1)) ?? {}, key)
  else path.slice(0, -1).reduce((table, name) => (table[name] ??= {}) as Table, root)[key] = next
  return root
}

function valueAt(root: Table, path: string[]): unknown {
  return path.reduce<unknown>((table, name) => (table as Table | undefined)?.[name], root)
}

/** The library would put a new table at the top of the file, as one long line. */
function withTable(text: string, path: string[]): string {
  if (valueAt(parseForPatch(text) as Table, path)) return text
  const header = `[${path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join('.')}]\n`
  const longer = text.trim() ? `${text.trimEnd()}\n\n${header}` : header
  try {
    parse(longer)
    return longer
  } catch {
    // An inline table cannot be added to from outside.
    return text
  }
}

/** The library removes the comments around a key along with it. They are the user's, so they go to the end. */
export function withLostComments(before: string, after: string): string {
  const comments = [...before.matchAll(/"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(#.*)/g)]
  const lost = comments.flatMap(([, comment]) => (comment && !after.includes(comment.trimEnd()) ? [comment] : []))
  return lost.length > 0 ? `${after.trimEnd()}\n\n${lost.join('\n')}\n` : after
}
