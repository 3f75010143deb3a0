import { createHash } from 'node:crypto'
import { constants, type Stats } from 'node:fs'
import { lstat, open, readdir, readlink, type FileHandle } from 'node:fs/promises'
import { join, posix, sep } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { extract, pack, type Header, type Pack } from 'tar-stream'
import type { Entry, FileCopy } from '../../agent/environment.ts'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { ifExists } from '../../platform/files.ts'
import { fingerprint, type Fingerprints } from './fingerprints.ts'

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
  pipeline(tar, archive as unknown as NodeJS.WritableStream).catch(() => {})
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

export interface User {
  uid: number
  gid: number
}

const LARGEST_HEADER_ID = 0o777777
const LATEST_HEADER_DATE = 2 ** 31
/** Read whole, so that one which is rewritten meanwhile still fits its header. */
const SMALL_FILE_BYTES = 1024 * 1024

/**
 * Fills an archive, and resolves to what went in. Pipes, sockets, names that are not UTF-8 and whatever goes
 * meanwhile are left out.
 */
export async function packInto(archive: Pack, copy: FileCopy, user: User): Promise<Fingerprints> {
  const prints: Fingerprints = []
  const pax = Math.max(user.uid, user.gid) > LARGEST_HEADER_ID ? user : undefined

  // Depth first, since tar makes a folder read-only as soon as it has left it.
  async function add(path: string, stats?: Stats): Promise<void> {
    if (!stats) return
    const file = join(copy.hostPath, path)
    // Windows makes its modes up, and gives no folder the bit that lets one in. Docker's own client sends the same.
    const onHost = process.platform === 'win32' ? (stats.mode & 0o755) | 0o111 : stats.mode
    const mode = (stats.isFile() ? (copy.mode ?? onHost) : onHost) & 0o777
    const header = { ...user, pax, mode, mtime: stats.mtime, name: posix.join('.', copy.sandboxPath, path) }
    if (stats.isDirectory()) {
      const names = await ifExists(readdir(file))
      if (!names) return
      const folder = { ...header, type: 'directory' as const }
      await put(archive, folder)
      prints.push([path, fingerprint.directory(folder.mode)])
      for (const name of names.sort()) await add(posix.join(path, name), await ifExists(lstat(join(file, name))))
    } else if (stats.isSymbolicLink()) {
      const linkname = (await ifExists(readlink(file)))?.replaceAll(sep, '/')
      if (!linkname) return
      await put(archive, { ...header, type: 'symlink', linkname })
      prints.push([path, fingerprint.symlink(linkname)])
    } else if (stats.isFile()) {
      const handle = await ifExists(open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK))
      if (!handle) return
      const sha256 = await putFile(archive, header, handle, path).finally(() => handle.close())
      const date = Math.floor(stats.mtimeMs / 1000)
      const print = fingerprint.file(header.mode, sha256)
      prints.push(date > 0 && date < LATEST_HEADER_DATE ? [path, print, date] : [path, print])
    }
  }

  await add('', await lstat(copy.hostPath))
  archive.finalize()
  return prints.filter(([path]) => path !== '')
}

type NewHeader = Partial<Header> & Pick<Header, 'name'>

function put(archive: Pack, header: NewHeader, content: Uint8Array = Buffer.alloc(0)): Promise<void> {
  return new Promise((resolve, reject) => {
    archive.entry(header, content, (error) => (error ? reject(error) : resolve())).on('error', reject)
  })
}

/** Resolves to the hash of what was sent. */
async function putFile(archive: Pack, header: NewHeader, handle: FileHandle, path: string): Promise<string> {
  const hash = createHash('sha256')
  const { size } = await handle.stat()
  if (size <= SMALL_FILE_BYTES) {
    const content = await handle.readFile()
    await put(archive, header, content)
    return hash.update(content).digest('hex')
  }
  async function* chunks() {
    const content = handle.createReadStream({ end: size - 1, autoClose: false })
    for await (const chunk of content as AsyncIterable<Buffer>) {
      hash.update(chunk)
      yield chunk
    }
    if (content.bytesRead < size) throw new Error(`${path || 'it'} shrank while it was read`)
  }
  await pipeline(chunks, archive.entry(Object.assign(header, { size })) as unknown as NodeJS.WritableStream)
  return hash.digest('hex')
}
