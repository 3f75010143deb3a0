import { stat } from 'node:fs/promises'
import { basename, posix } from 'node:path'
import type { FileCopy } from '../../agent/environment.ts'
import { quote } from '../shell/scripts.ts'

/** As with `cp`, a file copied to a folder goes inside it. Folders above it are made as the bot where they can be. */
export async function placeCopy(
  copy: FileCopy,
  succeeds: (test: string) => Promise<boolean>,
  root = '',
): Promise<FileCopy> {
  const { hostPath, sandboxPath } = copy
  const makeParent = `mkdir -p -- ${quote(root + posix.dirname(sandboxPath))}`
  const isFolder = await succeeds(`${makeParent}; [[ -d ${quote(sandboxPath)} || -d ${quote(root + sandboxPath)} ]]`)
  const goesInside = isFolder && !(await stat(hostPath)).isDirectory()
  return goesInside ? { ...copy, sandboxPath: posix.join(sandboxPath, basename(hostPath)) } : copy
}
