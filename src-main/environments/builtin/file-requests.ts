import { realpathSync } from 'node:fs'
import { basename, dirname, posix } from 'node:path'
import type { FileCopy, SandboxFile } from '../../agent/environment.ts'
import { errorCode } from '../../platform/files.ts'
import type { FileTree } from './file-tree.ts'
import { identityOf } from './layout.ts'
import type { StagedEntry } from './protocol.ts'
import { statsOf, Volume } from './volume.ts'

/** As with `cp`, a file copied to a folder goes inside it. */
export function copyIn(tree: FileTree, { hostPath, sandboxPath, mode }: FileCopy): void {
  const source = realpathSync(hostPath)
  const volume = new Volume({ top: { path: dirname(source), identity: identityOf(dirname(source)) ?? '' } })
  const from = volume.child(volume.top('/'), basename(source))
  tree.makeFolders(posix.dirname(sandboxPath))
  const goesInside = statsOf(tree.locate(sandboxPath, 'follow'))?.isDirectory() && !statsOf(from)?.isDirectory()
  tree.copy(from, goesInside ? posix.join(sandboxPath, basename(hostPath)) : sandboxPath, { mode })
}

/** Lays one earlier change over the folder. It goes through the tree, so it reaches no more than the bot can. */
export function plant(tree: FileTree, folder: string, entry: StagedEntry): void {
  const path = posix.join(folder, entry.path)
  if (entry.kind === 'absent' && !tree.has(path, 'keep')) return
  tree.makeFolders(posix.dirname(path))
  const old = tree.locate(path, 'keep')
  const staysFolder = entry.kind === 'directory' && statsOf(old)?.isDirectory()
  if (statsOf(old) && !staysFolder) tree.remove(old)

  const place = tree.locate(path, 'keep')
  if (entry.kind === 'file') {
    place.volume.receive(place, entry.staged, entry.mode)
    if (entry.mtimeMs !== undefined) place.volume.setTimes(tree.find(path, 'keep'), Date.now(), entry.mtimeMs)
  }
  if (entry.kind === 'symlink') place.volume.makeLink(place, entry.target)
  if (entry.kind === 'hardlink') tree.copy(tree.find(posix.join(folder, entry.target), 'keep'), path)
  if (entry.kind === 'directory') {
    if (!staysFolder) place.volume.makeFolder(place)
    place.volume.setMode(tree.find(path, 'keep'), entry.mode)
  }
}

export function readFile(tree: FileTree, path: string, maxBytes: number): SandboxFile {
  try {
    const file = tree.find(path, 'follow')
    if (!file.stats.isFile()) return { fault: file.stats.isDirectory() ? 'folder' : 'missing' }
    return file.stats.size > maxBytes ? { fault: 'too-large' } : { bytes: file.volume.read(file, 0, file.stats.size) }
  } catch (error) {
    return { fault: errorCode(error) === 'EACCES' ? 'unreadable' : 'missing' }
  }
}
