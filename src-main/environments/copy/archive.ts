import { pipeline, Readable } from 'node:stream'
import { extract, pack } from 'tar-stream'
import type { Entry, FileCopy } from '../../agent/environment.ts'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import type { Fingerprints } from './fingerprints.ts'
import { packInto, type User } from './pack.ts'

export type { User }

const BLOCK_BYTES = 512
const END_MARK = Buffer.alloc(2 * BLOCK_BYTES)

export interface Destination {
  user: User
  signal: AbortSignal
  /** Unpacks it at the sandbox's root. */
  unpack(archive: Readable): Promise<unknown>
}

/** Copies a file or folder into a sandbox as the user's. Links stay links. */
export async function sendCopy(copy: FileCopy, to: Destination): Promise<Fingerprints> {
  const archive = pack().on('error', () => {})
  let unreadable: unknown
  const packed = packInto(archive, copy, to.user)
  packed.catch((error: unknown) => {
    // A destination that has hung up is not the folder's fault.
    if (!stream.destroyed) unreadable = error
    archive.destroy(error as Error)
  })
  const stream = Readable.from(archive, { objectMode: false })
  try {
    await to.unpack(stream)
    return await packed
  } catch (error) {
    to.signal.throwIfAborted()
    if (!unreadable) throw error
    const message = `${copy.hostPath} could not be copied into the sandbox: ${messageOf(unreadable)}`
    throw new BotyardError('copy-failed', message, 'Check that you can read all of it, then try again.')
  } finally {
    archive.destroy()
  }
}

/** All that is below the one folder in a tar archive, or `onlyTop` among several. An overlay's whiteout comes as `absent`. */
export async function* entriesIn(tar: NodeJS.ReadableStream, onlyTop?: string): AsyncGenerator<Entry> {
  const archive = extract({ filenameEncoding: 'utf8' } as object)
  let [received, entriesEnd, lastBytes] = [0, 0, Buffer.alloc(0)]
  tar.on('data', (chunk: Buffer) => {
    received += chunk.length
    lastBytes = Buffer.concat([lastBytes, chunk.subarray(-END_MARK.length)]).subarray(-END_MARK.length)
  })
  pipeline(tar, archive as unknown as NodeJS.WritableStream, () => {})
  const below = (name: string) => {
    const [top, ...rest] = name.split('/').filter(Boolean)
    return top === (onlyTop ?? top) ? rest.join('/') : ''
  }

  // The kernel makes all whiteouts hard links to one, so only the first comes as a device.
  const whiteouts = new Set<string>()
  for await (const source of archive) {
    const { name, type, mode, linkname, size } = source.header
    const mtimeMs = source.header.mtime.getTime()
    if (type === 'character-device') whiteouts.add(name)
    entriesEnd = source.offset + BLOCK_BYTES + size
    const path = below(name)
    if (path && type === 'file') {
      // A break reaches this loop too, even when nobody reads the file.
      const content = Readable.from(source).on('error', () => {})
      yield { path, kind: 'file', mode, mtimeMs, size, content }
      if (!content.readableEnded) content.resume()
      continue
    }
    source.resume()
    if (!path) continue
    if (whiteouts.has(type === 'link' ? linkname : name)) yield { path, kind: 'absent' }
    else if (type === 'directory') yield { path, kind: 'directory', mode, mtimeMs }
    else if (type === 'symlink') yield { path, kind: 'symlink', target: linkname }
    else if (type === 'link') yield { path, kind: 'hardlink', mode, target: below(linkname) }
  }
  // A cut between two entries parses well, and all after it would look deleted.
  if (received < entriesEnd + END_MARK.length || !lastBytes.equals(END_MARK)) {
    throw new BotyardError('copy-cut-short', "Only part of the sandbox's files arrived.", 'Check the connection to it.')
  }
}
