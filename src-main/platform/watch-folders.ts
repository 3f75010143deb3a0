import { mkdirSync, watch } from 'node:fs'

const SETTLE_MS = 100

/** Watches only the names in each folder, which costs the same for ten entries as for ten thousand. */
export function watchFolders(folders: string[], onChange: () => void): () => void {
  let timer: NodeJS.Timeout | undefined
  const changed = () => {
    timer ??= setTimeout(() => {
      timer = undefined
      onChange()
    }, SETTLE_MS)
  }
  const watchers = folders.flatMap((folder) => {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      return watch(folder, { persistent: false }, changed).on('error', () => {})
    } catch {
      // Some disks cannot be watched. The window also asks again whenever it gets the focus.
      return []
    }
  })
  return () => {
    clearTimeout(timer)
    for (const watcher of watchers) watcher.close()
  }
}
