import { readFile } from 'node:fs/promises'
import { posix } from 'node:path'
import { folded } from '../platform/spellings.ts'
import type { ContentStore } from './content-store.ts'
import { contentOf, type StoredChange, type Version } from './manifest.ts'

/** Of its lines, by their length, as in git. */
const LEAST_SHARE_KEPT = 0.5
const MOST_SHARE_REPLACED = 0.2
const MAX_COMPARED_BYTES = 256 * 1024
const MAX_COMPARED_PAIRS = 2500

type Side = 'before' | 'after'
type Key = (change: StoredChange, version: Version) => string | undefined

const nameOf = ({ path }: StoredChange) => folded(posix.basename(path))
const secondOf = ({ mtimeMs }: Version) => (mtimeMs === undefined ? undefined : String(Math.floor(mtimeMs / 1000)))

/** Sets `movedFrom` on each change whose content came from another path. A sandbox tells only how it ended. */
export async function findMoves(changes: StoredChange[], content: ContentStore): Promise<void> {
  const differing = changes.filter(({ before, after }) => contentOf(before) !== contentOf(after))
  const sources = new Set(differing.filter(({ before }) => contentOf(before)))
  const targets = new Set(differing.filter(({ after }) => contentOf(after)))
  const pair = (source: StoredChange, target: StoredChange) => {
    target.movedFrom = source.path
    sources.delete(source)
    targets.delete(target)
  }

  // A copy beside an edited original is no move. Its new date tells it from `mv a b; echo new > a`.
  const moving = new Set([...sources].map(({ before }) => contentOf(before)))
  const left = new Set([...sources].filter(({ after }) => after?.kind !== 'file' || moving.has(contentOf(after))))
  const keys: [Key, Set<StoredChange>][] = [
    [(change, version) => secondOf(version)?.concat('/', nameOf(change)), sources],
    [(_, version) => secondOf(version), sources],
    [nameOf, left],
    // All empty files are alike, which says nothing.
    [(_, version) => (version.kind === 'file' && version.size === 0 ? undefined : ''), left],
  ]
  for (const [key, eligible] of keys) {
    const keyOf = (change: StoredChange, side: Side) => {
      const version = change[side]
      return version ? key(change, version)?.concat('/', contentOf(version) ?? '') : undefined
    }
    const waiting = grouped([...eligible].filter((source) => sources.has(source)).reverse(), (s) => keyOf(s, 'before'))
    for (const target of targets) {
      const source = waiting.get(keyOf(target, 'after'))?.pop()
      if (source) pair(source, target)
    }
  }

  const deleted = [...sources].filter(({ before, after }) => before?.kind === 'file' && !after)
  const added = [...targets].filter(({ before, after }) => !before && after?.kind === 'file')
  const namesakes = grouped(deleted, nameOf)
  const linesOf = lineReader(content)
  // A name that was taken counts as new when next to nothing is left of the file that had it.
  const taken = [...targets].filter(({ before, after }) => before?.kind === 'file' && after?.kind === 'file')
  const mayCompare = deleted.length > 0 && deleted.length * (added.length + taken.length) <= MAX_COMPARED_PAIRS
  for (const target of mayCompare ? taken : []) {
    const [was, is] = [await linesOf(target.before), await linesOf(target.after)]
    const isReplaced = was && is && shareKept(was, is) < MOST_SHARE_REPLACED
    if (target.unseen || target.cameLate || !sources.has(target) || isReplaced) added.push(target)
  }
  for (const target of added) {
    const sameName = namesakes.get(nameOf(target)) ?? []
    const isFew = deleted.length * added.length <= MAX_COMPARED_PAIRS
    let best = { source: target, share: LEAST_SHARE_KEPT }
    for (const source of isFew ? deleted : sameName.length === 1 ? sameName : []) {
      if (!sources.has(source)) continue
      const [was, is] = [await linesOf(source.before), await linesOf(target.after)]
      const isSamePlace = folded(source.path) === folded(target.path)
      const share = isSamePlace ? 1 : was && is ? shareKept(was, is) : Number(nameOf(source) === nameOf(target))
      if (share >= best.share) best = { source, share }
    }
    if (best.source !== target) pair(best.source, target)
  }
}

function grouped(changes: StoredChange[], keyOf: (change: StoredChange) => string | undefined) {
  const groups = new Map<string | undefined, StoredChange[]>()
  for (const change of changes) {
    const key = keyOf(change)
    if (key !== undefined && !groups.get(key)?.push(change)) groups.set(key, [change])
  }
  return groups
}

/** Gives nothing for a file that is large or is not text. */
function lineReader(content: ContentStore) {
  const known = new Map<string, Set<string> | undefined>()
  return async (version: Version | null) => {
    if (version?.kind !== 'file' || version.size > MAX_COMPARED_BYTES) return undefined
    if (!known.has(version.sha256)) {
      const text = await readFile(content.fileOf(version), 'latin1')
      known.set(version.sha256, text.includes('\0') ? undefined : new Set(text.split(/\r?\n/)))
    }
    return known.get(version.sha256)
  }
}

function shareKept(before: Set<string>, after: Set<string>): number {
  const lengthOf = (lines: string[]) => lines.reduce((sum, line) => sum + line.length, 0)
  const whole = Math.max(lengthOf([...before]), lengthOf([...after]), 1)
  return lengthOf([...before].filter((line) => after.has(line))) / whole
}
