// Edits `[[tools.mcp.servers]]` in the text of config.toml, as it is written: nothing is expanded or escaped.
import { isDeepStrictEqual } from 'node:util'
import { parse as parseForPatch, patch } from '@decimalturn/toml-patch'
import { parse } from 'smol-toml'
import { BotyardError } from '../contract/errors.ts'
import type { WrittenServer } from '../contract/mcp.ts'
import { withLostComments } from './config-editor.ts'

interface Root {
  tools?: { mcp?: { servers?: WrittenServer[] } }
}

const meaningOf = (text: string) => structuredClone(parse(text, { integersAsBigInt: 'asNeeded' })) as Root

export function writtenServers(text: string): WrittenServer[] {
  return meaningOf(text).tools?.mcp?.servers ?? []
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
    try {
      const result = withLostComments(text, attempt().replace(/([^\n])$/, '$1\n'))
      // One parser checks the other's work.
      const found = meaningOf(result)
      ;((found.tools ??= {}).mcp ??= {}).servers ??= []
      if (isDeepStrictEqual(found, wanted)) return result
    } catch {
      continue
    }
  }
  const hint = 'Nothing was changed. Edit [[tools.mcp.servers]] in a text editor.'
  throw new BotyardError('config-not-editable', 'config.toml is laid out in a way that Botyard cannot edit.', hint)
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
