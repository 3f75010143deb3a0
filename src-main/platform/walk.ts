import type { Dirent } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'

/** All below a folder, nearest the top first. No link is followed, and a folder that cannot be read counts as empty. */
export async function* walk(
  folder: string,
  passedOver: ReadonlySet<string> = new Set(),
): AsyncGenerator<{ parent: string; entries: Dirent[] }> {
  const queue = ['']
  for (const parent of queue) {
    const entries = await readdir(join(folder, parent), { withFileTypes: true }).catch(() => [])
    for (const entry of entries) {
      if (entry.isDirectory() && !passedOver.has(entry.name)) queue.push(posix.join(parent, entry.name))
    }
    yield { parent, entries }
  }
}
