import { createHash } from 'node:crypto'
import { constants, type Stats } from 'node:fs'
import { lstat, open, readdir, readlink, type FileHandle } from 'node:fs/promises'
import { join, posix, sep } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Header, Pack } from 'tar-stream'
import type { FileCopy } from '../../agent/environment.ts'
import { ifExists } from '../../platform/files.ts'
import { fingerprint, type Fingerprints } from './fingerprints.ts'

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
    const mode = (stats.isFile() ? (copy.mode ?? stats.mode) : stats.mode) & 0o777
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
