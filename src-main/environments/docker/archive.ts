import type Docker from 'dockerode'
import type { Entry, FileCopy } from '../../agent/environment.ts'
import { entriesIn, sendCopy, type User } from '../copy/archive.ts'
import type { Fingerprints } from '../copy/fingerprints.ts'

export function upload(
  container: Docker.Container,
  copy: FileCopy,
  user: User,
  signal: AbortSignal,
): Promise<Fingerprints> {
  const options = { path: '/', noOverwriteDirNonDir: true, abortSignal: signal }
  return sendCopy(copy, { user, signal, unpack: (archive) => container.putArchive(archive, options) })
}

/** All that is below a folder of the container, which may have stopped. */
export async function* download(container: Docker.Container, folder: string): AsyncGenerator<Entry> {
  yield* entriesIn(await container.getArchive({ path: folder }))
}
