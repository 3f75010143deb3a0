import { readFile } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import { parse as parseForPatch, patch } from '@decimalturn/toml-patch'
import { parse } from 'smol-toml'
import type { Config, ConfigEdit, ConfigStep } from '../contract/config.ts'
import { BotyardError, orUndefined } from '../contract/errors.ts'
import type { WrittenServer } from '../contract/mcp.ts'
import { ifExists, readUserText } from '../platform/files.ts'
import { parseConfig, valueAt } from './config-file.ts'
import type { UserFiles } from './user-files.ts'

type Table = Record<string, unknown>

/** Edits the text as it was written, so that variables stay unexpanded. A broken file is left alone. */
export async function editConfig(file: string, files: UserFiles, plan: (config: Config) => ConfigStep[]) {
  const raw = await ifExists(readFile(file, 'utf8'))
  const before = raw === undefined ? '' : await readUserText(file)
  const after = applyEdits(before, plan(parseConfig(before, file).config))
  if (after === before) return
  parseConfig(after, file)
  await files.save(file, raw?.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after, before)
}

const meaningOf = (text: string): Table => structuredClone(parse(text, { integersAsBigInt: 'asNeeded' }))

function notEditable(remedy: string): BotyardError {
  const hint = `Nothing was changed. ${remedy} in a text editor.`
  return new BotyardError('config-not-editable', 'config.toml is laid out in a way that Botyard cannot edit.', hint)
}

function applyEdits(text: string, edits: ConfigStep[]): string {
  return edits.reduce((soFar: string, edit) => {
    if (typeof edit === 'function') return edit(soFar)
    const source =
      edit.value === undefined && !edit.from && !edit.secret ? soFar : withTable(soFar, edit.path.slice(0, -1))
    const patched = patch(source, edited(parseForPatch(source) as Table, edit))
    const result = withLostComments(soFar, patched)
    // One parser checks the other's work.
    if (isDeepStrictEqual(meaningOf(result), structuredClone(edited(meaningOf(source), edit)))) return result
    throw notEditable(`Set ${edit.path.join('.')}`)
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

/** The library would put a new table at the top of the file, as one long line. */
function withTable(text: string, path: string[]): string {
  if (valueAt(parseForPatch(text) as Table, path)) return text
  const header = `[${path.map((name) => (/^[\w-]+$/.test(name) ? name : JSON.stringify(name))).join('.')}]\n`
  const longer = text.trim() ? `${text.trimEnd()}\n\n${header}` : header
  // An inline table cannot be added to from outside.
  return orUndefined(() => parse(longer)) ? longer : text
}

/** The library removes the comments around a key along with it. They are the user's, so they go to the end. */
function withLostComments(before: string, patched: string): string {
  const after = patched.replace(/([^\n])$/, '$1\n')
  const comments = [...before.matchAll(/"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|(#.*)/g)]
  const lost = comments.flatMap(([, comment]) => (comment && !after.includes(comment.trimEnd()) ? [comment] : []))
  return lost.length > 0 ? `${after.trimEnd()}\n\n${lost.join('\n')}\n` : after
}

// The rest edits `[[tools.mcp.servers]]` as it is written: nothing is expanded or escaped.

interface Root {
  tools?: { mcp?: { servers?: WrittenServer[] } }
}

export function writtenServers(text: string): WrittenServer[] {
  return (meaningOf(text) as Root).tools?.mcp?.servers ?? []
}

/** Sets keys of the server at `index`, and removes those that are undefined. `null` removes the server. */
export function withServer(text: string, index: number, changes: WrittenServer | null): string {
  const edited = (root: Root) => {
    const servers = (((root.tools ??= {}).mcp ??= {}).servers ??= [])
    if (!changes) servers.splice(index, 1)
    for (const [key, value] of Object.entries(changes ?? {}) as [string, unknown][]) {
      const server = (servers[index] ??= {})
      if (value === undefined) Reflect.deleteProperty(server, key)
      else if (!isDeepStrictEqual(structuredClone(Reflect.get(server, key)), value)) Reflect.set(server, key, value)
    }
    return root
  }
  const wanted = edited(meaningOf(text))
  const server = changes && wanted.tools?.mcp?.servers?.[index]
  const patched = () => withHeadings(text, patch(text, edited(parseForPatch(text) as Root)))
  const rewritten = () => replaceTable(text, index, server ? tableOf(server) : '')
  // The library keeps a table's layout, but would write a new one as a single line.
  const isEdit = changes && index < writtenServers(text).length
  for (const attempt of isEdit ? [patched, rewritten] : [rewritten, patched]) {
    const result = orUndefined(() => withLostComments(text, attempt()))
    // One parser checks the other's work.
    const found: Root | undefined = result === undefined ? undefined : orUndefined(() => meaningOf(result))
    if (found) ((found.tools ??= {}).mcp ??= {}).servers ??= []
    if (result !== undefined && isDeepStrictEqual(found, wanted)) return result
  }
  throw notEditable('Edit [[tools.mcp.servers]]')
}

/** The library puts a new key between the next table and the comment above it. */
function withHeadings(before: string, after: string): string {
  return after.replace(
    /^(\n*(?:#.*\n)+)((?:[^#[\n].*\n)+)(?=(\[.*))/gm,
    (whole, ...[comment, keys, header]: string[]) =>
      before.includes(`${comment}${header}`) ? `${keys}${comment}` : whole,
  )
}

/** A server's table runs up to the next header that is not one of its own, less the comments above that. */
function replaceTable(text: string, index: number, table: string): string {
  const { index: start } = [...text.matchAll(/^[ \t]*\[\[\s*tools\.mcp\.servers\s*\]\].*/gm)][index] ?? {}
  if (start === undefined) return text.trim() ? `${text.trimEnd()}\n\n${table}` : table
  const next = /\n(?:[ \t]*(?:#.*)?\n)*[ \t]*\[(?!\s*tools\.mcp\.servers\.)/.exec(text.slice(start))
  const rest = next ? text.slice(start + next.index + 1) : ''
  return text.slice(0, start) + (table ? table + rest : rest.trimStart())
}

function tableOf(server: WrittenServer): string {
  return `[[tools.mcp.servers]]\n${pairsOf(server).join('\n')}\n`
}

function pairsOf(table: object): string[] {
  return Object.entries(table).map(([key, value]) => `${/^[\w-]+$/.test(key) ? key : inline(key)} = ${inline(value)}`)
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`
  return typeof value === 'object' && value ? `{ ${pairsOf(value).join(', ')} }` : JSON.stringify(value)
}
