import { execFileSync } from 'node:child_process'
import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs'
import { symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import { setTimeout } from 'node:timers/promises'
import { ChangeSet } from '../../src-main/changes/change-set.ts'
import { recordChanges } from '../../src-main/changes/record.ts'
import { disk } from './disk.ts'
import { scratchFolder } from './scratch.ts'

/** A disk with no modes shows all bits, and so does a sandbox's copy of it. */
export const shown = (mode: number) => (disk.hasModes ? mode : 0o777)

export const file = (path, content = '', mode = 0o644) => ({
  path,
  kind: 'file',
  mode: shown(mode),
  content: Readable.from([Buffer.from(content)]),
})
export const directory = (path, mode = 0o755) => ({ path, kind: 'directory', mode: shown(mode) })
export const link = (path, target) => ({ path, kind: 'symlink', target })
export const absent = (path) => ({ path, kind: 'absent' })

export async function* streamOf(entries) {
  yield* entries
}

/** Records `entries` as a run on `folder` that began at `since`. */
export async function recordRun(folder, entries, { since = Date.now(), follows = undefined } = {}) {
  const store = join(scratchFolder(), 'changes')
  const result = await recordChanges(store, { folder, since, entries: streamOf(entries), follows })
  return { ...result, store, changes: await ChangeSet.open(store) }
}

/** A moment that the coarse clock of the file system has safely passed. */
export async function runBegins() {
  const since = Date.now()
  await setTimeout(25)
  return since
}

export async function summaryOf(changes) {
  return (await changes.list()).map(({ path, change, state }) => `${state} ${change} ${path}`)
}

/** Every path below `folder`, with its mode and its content or target. */
export function treeOf(folder, below = '') {
  return readdirSync(join(folder, below))
    .sort()
    .flatMap((name) => {
      const path = below ? `${below}/${name}` : name
      const stats = lstatSync(join(folder, path))
      const mode = shown(stats.mode & 0o7777)
      if (stats.isSymbolicLink()) return [link(path, readlinkSync(join(folder, path)))]
      if (stats.isDirectory()) return [directory(path, mode), ...treeOf(folder, path)]
      return [{ path, kind: 'file', mode, bytes: readFileSync(join(folder, path), 'latin1') }]
    })
}

export const pathsIn = (folder) => treeOf(folder).map(({ path }) => path)
export const textOf = (folder, path) => readFileSync(join(folder, path), 'utf8')

export function entriesOf(tree) {
  return tree.map((node) =>
    node.kind === 'file' ? file(node.path, Buffer.from(node.bytes, 'latin1'), node.mode) : node,
  )
}

/** Lays entries over a folder, as a sandbox is seeded. */
export async function lay(folder, entries) {
  for await (const entry of entries) {
    const place = join(folder, entry.path)
    if (entry.kind !== 'absent') mkdirSync(dirname(place), { recursive: true })
    const stays = entry.kind === 'directory' && lstatSync(place, { throwIfNoEntry: false })?.isDirectory()
    if (!stays) rmSync(place, { recursive: true, force: true })
    if (entry.kind === 'directory' && !stays) mkdirSync(place)
    if (entry.kind === 'file') writeFileSync(place, await buffer(entry.content))
    if (entry.kind === 'symlink') symlinkSync(entry.target, place)
    if (entry.mode !== undefined && disk.hasModes) chmodSync(place, entry.mode)
  }
}

/** What a sandbox would report after starting from `folder` and `follows`, and running `script`. */
export async function botLeaves(folder, script, follows = undefined) {
  const sandbox = scratchFolder()
  await lay(sandbox, entriesOf(treeOf(folder)))
  if (follows) await lay(sandbox, follows.pendingEntries())
  execFileSync('sh', ['-ec', script], { cwd: sandbox })
  const tree = treeOf(sandbox)
  const left = new Set(tree.map(({ path }) => path))
  const gone = pathsIn(folder).filter((path) => !left.has(path) && (dirname(path) === '.' || left.has(dirname(path))))
  return { tree, entries: [...entriesOf(tree), ...gone.map(absent)] }
}
