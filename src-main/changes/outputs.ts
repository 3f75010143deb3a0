import { lstat, mkdir, rm } from 'node:fs/promises'
import { join, posix } from 'node:path'
import type { Entry } from '../agent/environment.ts'
import type { OutputFile, Skipped } from '../contract/changes.ts'
import { ifExists, walk } from '../platform/files.ts'
import { rename } from '../platform/rename.ts'
import { Spellings } from '../platform/spellings.ts'
import { chunksOf, digest, withNewFile, type Chunks } from './content-store.ts'
import { byPath, concernsOnePath, Obstacle, parentsOf, pathProblem, reasonFor } from './paths.ts'

/** A file is written under this name until it is whole. */
const PARTIAL = '.botyard-partial'
/** To get past a file in an archive is to read it, and a sparse one can be of any length. */
const LONGEST_SKIP_BYTES = 2 ** 35

/** Keeps the regular files of `/outputs`. Repeating it overwrites them. */
export async function saveOutputs(
  destination: string,
  entries: AsyncIterable<Entry>,
  maxBytes = Infinity,
): Promise<{ count: number; skipped: Skipped[]; overLimit?: true }> {
  const saved = new Map<string, number>()
  const skipped: Skipped[] = []
  let bytesLeft = maxBytes
  let overLimit: true | undefined
  for await (const entry of entries) {
    if (entry.kind === 'directory' || entry.kind === 'absent') continue
    const size = (entry.kind === 'file' ? entry.size : saved.get(entry.target)) ?? 0
    if (size > bytesLeft && entry.kind !== 'symlink') {
      overLimit = true
      skipped.push({ path: entry.path, reason: 'It does not fit the limit on what a run may write.' })
      if (size > maxBytes + LONGEST_SKIP_BYTES) break
      continue
    }
    let chunks: Chunks
    try {
      if (entry.kind === 'symlink') throw new Obstacle('It is a link, and only files are kept.')
      if (entry.kind === 'hardlink' && !saved.has(entry.target)) {
        throw new Obstacle('It is a hard link to a file that was not kept.')
      }
      await makeRoom(destination, entry.path)
      chunks = entry.kind === 'file' ? entry.content : chunksOf(join(destination, entry.target))
    } catch (error) {
      if (!concernsOnePath(error)) throw error
      skipped.push({ path: entry.path, reason: reasonFor(error) })
      if (entry.kind === 'file') await digest(entry.content)
      continue
    }
    await save(destination, { path: await freeName(destination, entry.path), mode: entry.mode }, chunks)
    saved.set(entry.path, size)
    bytesLeft -= size
  }
  return { count: saved.size, skipped, overLimit }
}

export async function listOutputs(destination: string): Promise<OutputFile[]> {
  const files: OutputFile[] = []
  for await (const { parent, entries } of walk(destination)) {
    for (const path of entries.map(({ name }) => posix.join(parent, name))) {
      const stats = await ifExists(lstat(join(destination, path)))
      if (stats?.isFile() && path !== PARTIAL) files.push({ path, size: stats.size })
    }
  }
  return files.sort(byPath)
}

async function makeRoom(destination: string, path: string): Promise<void> {
  const problem = pathProblem(path)
  if (problem) throw new Obstacle(problem)
  if (path.split('/')[0]?.toLowerCase() === PARTIAL) throw new Obstacle('Its name is reserved.')
  await mkdir(destination, { recursive: true, mode: 0o700 })
  for (const parent of parentsOf(path)) {
    const stats = await ifExists(lstat(join(destination, parent)))
    if (!stats) await mkdir(join(destination, parent))
    else if (!stats.isDirectory()) throw new Obstacle(`${parent} is not a folder.`)
  }
  if ((await ifExists(lstat(join(destination, path))))?.isDirectory()) throw new Obstacle('A folder has its name.')
}

/** A sandbox can hold `a` beside `A`, and this disk may not. */
async function freeName(destination: string, path: string): Promise<string> {
  if (!new Spellings().twinOf(join(destination, path))) return path
  const { dir, name, ext } = posix.parse(path)
  for (let number = 2; ; number++) {
    const other = posix.join(dir, `${name} (${number})${ext}`)
    if (!(await ifExists(lstat(join(destination, other))))) return other
  }
}

async function save(destination: string, { path, mode }: { path: string; mode: number }, chunks: Chunks) {
  const partial = join(destination, PARTIAL)
  await rm(partial, { force: true })
  await withNewFile(partial, async (handle) => {
    await digest(chunks, handle)
    // The user can always open it, and nobody else can change it.
    await handle.chmod((mode & 0o755) | 0o600)
    await handle.sync()
  })
  await rename(partial, join(destination, path))
}
