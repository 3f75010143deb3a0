import { posix } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { gitFolderOf } from '../contract/changes.ts'
import type { Baseline } from './baseline.ts'
import { isDirectory, type StoredChange } from './manifest.ts'
import { parentsOf } from './paths.ts'

/** Marks what the folder's own `.gitignore` files ignore. The bot's do not count, or it could hide a change. */
export async function markIgnored(changes: StoredChange[], baseline: Baseline): Promise<void> {
  const rulesIn = new Map<string, Ignore | undefined>()
  const verdicts = new Map<string, boolean>()

  async function isIgnored(path: string, isFolder: boolean): Promise<boolean> {
    // The nearest file that has a say decides.
    for (const folder of ['.', ...parentsOf(path)].reverse()) {
      if (!rulesIn.has(folder)) {
        const text = await baseline.text(posix.join(folder, '.gitignore'))
        rulesIn.set(folder, text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined)
      }
      const below = folder === '.' ? path : path.slice(folder.length + 1)
      const verdict = rulesIn.get(folder)?.test(isFolder ? `${below}/` : below)
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored
    }
    return false
  }

  async function isInIgnoredFolder(path: string): Promise<boolean> {
    for (const folder of parentsOf(path)) {
      if (!verdicts.has(folder)) verdicts.set(folder, await isIgnored(folder, true))
      if (verdicts.get(folder)) return true
    }
    return false
  }

  for (const change of changes.filter(({ path, implied }) => !implied && !gitFolderOf(path))) {
    const { path, before, after } = change
    if ((await isInIgnoredFolder(path)) || (await isIgnored(path, isDirectory(after ?? before)))) change.ignored = true
  }
}
