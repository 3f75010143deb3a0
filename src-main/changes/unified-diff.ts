import { isUtf8 } from 'node:buffer'
import { readFile } from 'node:fs/promises'
import type { Comparison, ComparisonSide, DocumentChange } from '../contract/changes.ts'
import type { ContentStore } from './content-store.ts'
import type { StoredChange, Version } from './manifest.ts'

export const MAX_TEXT_BYTES = 2 * 1024 * 1024

/** Takes the files that hold the two versions. Gives nothing for a kind of file that it does not know. */
export type DocumentComparer = (path: string, before?: string, after?: string) => Promise<DocumentChange | undefined>

export async function compare(
  { path, before, after }: StoredChange,
  content: ContentStore,
  comparer?: DocumentComparer,
): Promise<Comparison> {
  const sides = { path, before: await sideOf(before, content), after: await sideOf(after, content) }
  const isStored = [before, after].every((version) => !version || (version.kind === 'file' && content.has(version)))
  const [old, now] = [before, after].map((version) => (version?.kind === 'file' ? content.fileOf(version) : undefined))
  const document = isStored && old !== now ? await comparer?.(path, old, now) : undefined
  return document ? { ...sides, document } : sides
}

async function sideOf(version: Version | null, content: ContentStore): Promise<ComparisonSide | null> {
  if (!version) return null
  if (version.kind === 'symlink') return { kind: 'symlink', target: version.target }
  if (version.kind === 'directory') return { kind: 'directory', mode: version.mode }
  const file = { kind: version.kind, mode: version.mode, size: version.size }
  if (!content.has(version)) return { ...file, omitted: 'not-stored' }
  if (version.size > MAX_TEXT_BYTES) return { ...file, omitted: 'too-large' }
  const bytes = await readFile(content.fileOf(version))
  return bytes.includes(0) || !isUtf8(bytes) ? { ...file, omitted: 'binary' } : { ...file, text: bytes.toString() }
}

const TYPE_BITS = { file: 0o100000, symlink: 0o120000, directory: 0o040000 }
/** The search for the shortest diff is quadratic in this. Past it, the whole text is shown as replaced. */
const MAX_EDITS = 2000

type Side = ComparisonSide | null

/** In git's dialect, which has words for modes and links. */
export async function unifiedDiff(
  { path, before, after, document }: Comparison,
  sameContent: boolean,
  oldPath = path,
): Promise<string> {
  if (before && after && before.kind !== after.kind) {
    const removal = await unifiedDiff({ path, before, after: null }, false)
    return removal + (await unifiedDiff({ path, before: null, after }, false))
  }
  const [oldName, newName] = [quoted(`a/${oldPath}`), quoted(`b/${path}`)]
  const lines = [`diff --git ${oldName} ${newName}`, ...modeLines(before, after)]
  if (oldPath !== path) lines.push(`rename from ${quoted(oldPath)}`, `rename to ${quoted(path)}`)
  const [oldLabel, newLabel] = [before ? oldName : '/dev/null', after ? newName : '/dev/null']
  const omitted = omissionOf(before) ?? omissionOf(after)
  if (omitted && !sameContent) {
    lines.push(`${omitted === 'binary' ? 'Binary' : 'Large'} files ${oldLabel} and ${newLabel} differ`)
  } else if (textOf(before) !== textOf(after)) {
    // The tab tells `patch` where a name with spaces ends.
    const end = `${oldPath}${path}`.includes(' ') ? '\t' : ''
    lines.push(`--- ${oldLabel}${end}`, `+++ ${newLabel}${end}`, await hunks(textOf(before), textOf(after)))
  }
  // To `patch` and git, these lines are comments.
  if (document && omitted) lines.push((await describe(document)).replace(/^/gm, '# '))
  return `${lines.join('\n')}\n`
}

async function describe(change: DocumentChange): Promise<string> {
  if (change.kind === 'unreadable') return change.reason
  if (change.kind === 'pictures')
    return [change.before, change.after]
      .map((one) => (one ? `${one.width} × ${one.height} pixels` : 'nothing'))
      .join(' → ')
  if (change.kind === 'text') {
    const text = change.before === change.after ? 'Its text is the same.' : await hunks(change.before, change.after)
    return change.cut ? `${text}\nOnly its start was compared.` : text
  }
  const lines = change.cells.map(
    ({ sheet, cell, before, after }) => `${sheet}!${cell}: ${before || '(empty)'} → ${after || '(empty)'}`,
  )
  return (
    [...lines, ...(change.more > 0 ? [`${change.more} more cells changed.`] : [])].join('\n') ||
    'Its values and formulas are the same.'
  )
}

async function hunks(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import('diff')
  const patch = structuredPatch('', '', before, after, undefined, undefined, { context: 3, maxEditLength: MAX_EDITS })
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`
  return (patch?.hunks ?? [replacement(before, after)])
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ])
    .join('\n')
}

function replacement(before: string, after: string) {
  const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? []
  const marked = (sign: string) => (line: string) =>
    sign + (line.endsWith('\n') ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`)
  const [removed, added] = [linesOf(before).map(marked('-')), linesOf(after).map(marked('+'))]
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] }
}

function modeLines(before: Side, after: Side): string[] {
  const [oldMode, newMode] = [modeOf(before), modeOf(after)]
  if (!oldMode) return [`new file mode ${newMode}`]
  if (!newMode) return [`deleted file mode ${oldMode}`]
  return oldMode === newMode ? [] : [`old mode ${oldMode}`, `new mode ${newMode}`]
}

const modeOf = (side: Side) =>
  side && (TYPE_BITS[side.kind] | ('mode' in side ? side.mode : 0)).toString(8).padStart(6, '0')
const omissionOf = (side: Side) => (side?.kind === 'file' ? side.omitted : undefined)
const textOf = (side: Side) => (side?.kind === 'symlink' ? side.target : side?.kind === 'file' ? (side.text ?? '') : '')

function quoted(name: string): string {
  const octal = (byte: number) => `\\${byte.toString(8).padStart(3, '0')}`
  const escaped = name.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, (c) => [...Buffer.from(c)].map(octal).join(''))
  return escaped === name ? name : `"${escaped}"`
}
