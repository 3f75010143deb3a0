import { lstat } from 'node:fs/promises'
import { join, posix } from 'node:path'
import pMap from 'p-map'
import { z } from 'zod'
import { recall, remember } from '../platform/stored-format.ts'
import { walk } from '../platform/files.ts'

const FILE = 'touched.json'
const LIMITS = { entries: 20_000, milliseconds: 1000, files: 500 }
const BATCH = 256
const PASSED_OVER = new Set(['.git', 'node_modules', '__pycache__', '.venv'])

const touchedSchema = z.object({
  files: z.array(z.object({ path: z.string(), size: z.number() })),
  incomplete: z.boolean(),
})
type Touched = z.infer<typeof touchedSchema>

/** The files whose ctime is `since` or later, nearest the top first. No link is followed. */
export async function findTouched(folder: string, since: number, limits = LIMITS): Promise<Touched> {
  const deadline = performance.now() + limits.milliseconds
  const files: Touched['files'] = []
  const batch: string[] = []
  async function checkBatch() {
    const found = await pMap(batch, (path) => lstat(join(folder, path)).catch(() => undefined), { concurrency: 16 })
    for (const [index, path] of batch.splice(0).entries()) {
      const stats = found[index]
      if (stats?.isFile() && stats.ctimeMs >= since) files.push({ path, size: stats.size })
    }
  }

  let seen = 0
  let incomplete = false
  for await (const path of pathsIn(folder)) {
    incomplete = ++seen > limits.entries || files.length > limits.files || performance.now() > deadline
    if (incomplete) break
    if (batch.push(path) === BATCH) await checkBatch()
  }
  await checkBatch()
  const kept = files.slice(0, limits.files).sort((a, b) => a.path.localeCompare(b.path))
  return { files: kept, incomplete: incomplete || kept.length < files.length }
}

async function* pathsIn(folder: string): AsyncGenerator<string> {
  for await (const { parent, entries } of walk(folder, PASSED_OVER)) {
    for (const { name } of entries) yield posix.join(parent, name)
  }
}

/** Never rejects: the files themselves are in the folder, with or without this list. */
export async function recordTouched(runFolder: string, folder: string, since: number): Promise<void> {
  const touched = await findTouched(folder, since).catch(() => undefined)
  if (touched) remember('touchedFiles', join(runFolder, FILE), touched)
}

export function readTouched(runFolder: string): Touched {
  return recall('touchedFiles', join(runFolder, FILE), touchedSchema) ?? { files: [], incomplete: false }
}
