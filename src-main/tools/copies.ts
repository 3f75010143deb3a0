import { realpath } from 'node:fs/promises'
import { basename, posix } from 'node:path'
import type { FileCopy } from '../agent/environment.ts'
import { InputError } from '../contract/errors.ts'
import type { Copy } from '../contract/settings.ts'
import { ifExists, resolveUserPath } from '../platform/files.ts'

/** `dest` is from the sandbox's root; with a trailing slash it is the folder that receives `src`. */
export async function resolveCopy({ src, dest }: Copy, base: string, who: string): Promise<FileCopy> {
  const named = resolveUserPath(base, src)
  const hostPath = await ifExists(realpath(named))
  if (!hostPath) throw new InputError('missing-file', `${who} ${named}, which does not exist.`, 'Check the path.')
  const sandboxPath = posix.resolve('/', dest, dest.endsWith('/') ? basename(named) : '')
  if (sandboxPath === '/') {
    throw new InputError('bad-copy', `${who} ${named} over the whole sandbox.`, 'Give it a place such as /data.')
  }
  return { hostPath, sandboxPath }
}
