import type { SandboxFile } from '../../agent/environment.ts'
import { errorCode } from '../../platform/files.ts'
import type { FileTree } from './file-tree.ts'

/** Straight from the tree, since just-bash takes a second to print a megabyte as base64. */
export function readFile(tree: FileTree, path: string, maxBytes: number): SandboxFile {
  try {
    const file = tree.find(path, 'follow')
    if (!file.stats.isFile()) return { fault: file.stats.isDirectory() ? 'folder' : 'missing' }
    return file.stats.size > maxBytes ? { fault: 'too-large' } : { bytes: file.volume.read(file, 0, file.stats.size) }
  } catch (error) {
    return { fault: errorCode(error) === 'EACCES' ? 'unreadable' : 'missing' }
  }
}
