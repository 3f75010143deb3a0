import { createHash } from 'node:crypto'
import { basename, dirname, posix } from 'node:path'
import { pipeline, Readable } from 'node:stream'
import { pack } from 'tar-fs'
import { extract, type Header } from 'tar-stream'
import type { Entry, FileCopy } from '../../agent/environment.ts'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { fingerprint, type Fingerprints } from './fingerprints.ts'

export interface User {
  uid: number
  gid: number
}

export interface Destination {
  user: User
  signal: AbortSignal
  /** Unpacks it at the sandbox's root. */
  unpack(archive: Readable): Promise<unknown>
}

/** Copies a file or folder into a sandbox as the user's. Links stay links. */
export async function sendCopy({ hostPath, sandboxPath, mode }: FileCopy, to: Destination): Promise<Fingerprints> {
  const { user, signal } = to
  const top = basename(hostPath)
  const sent = new Map<object, { path: string; sha256?: string }>()
  const archive = pack(dirname(hostPath), {
    entries: [top || '.'],
    strict: false,
    ...{ umask: 0 },
    map: (header) => {
      const path = posix.relative(`/${top}`, `/${header.name}`)
      sent.set(header, { path })
      const given = header.type === 'file' ? (mode ?? header.mode) : header.mode
      return Object.assign(header, user, { name: posix.join('.', sandboxPath, path), mode: given & 0o777 })
    },
    mapStream: (content, header) => {
      const hash = createHash('sha256')
      // Paused, or the listener would start the flow before the archive is there to take it.
      content.pause().on('data', (chunk) => hash.update(chunk))
      return content.on('end', () => Object.assign(sent.get(header) ?? {}, { sha256: hash.digest('hex') }))
    },
  })

  let unreadable: unknown
  archive.on('error', (error) => (unreadable = error))
  try {
    await to.unpack(Readable.from(archive))
  } catch (error) {
    signal.throwIfAborted()
    if (!unreadable) throw error
    const message = `${hostPath} could not be copied into the sandbox: ${messageOf(unreadable)}`
    throw new BotyardError('copy-failed', message, 'Check that you can read all of it.')
  }

  const fingerprints = new Map<string, string>()
  for (const [key, { path, sha256 }] of sent) {
    const header = key as Header
    if (sha256) fingerprints.set(path, fingerprint.file(header.mode, sha256))
    else if (header.type === 'directory') fingerprints.set(path, fingerprint.directory(header.mode))
    else if (header.type === 'symlink') fingerprints.set(path, fingerprint.symlink(header.linkname))
  }
  fingerprints.delete('')
  return [...fingerprints]
}

/** All that is below the one folder in a tar archive. An overlay's whiteout comes as `absent`. */
export async function* entriesIn(tar: NodeJS.ReadableStream): AsyncGenerator<Entry> {
  const archive = extract({ filenameEncoding: 'utf8' } as object)
  pipeline(tar, archive as unknown as NodeJS.WritableStream, () => {})
  const below = (name: string) => name.split('/').filter(Boolean).slice(1).join('/')

  for await (const source of archive) {
    const { name, type, mode, linkname } = source.header
    const path = below(name)
    if (path && type === 'file') {
      const content = Readable.from(source)
      yield { path, kind: 'file', mode, content }
      if (!content.readableEnded) content.resume()
      continue
    }
    source.resume()
    if (!path) continue
    if (type === 'directory') yield { path, kind: 'directory', mode }
    else if (type === 'symlink') yield { path, kind: 'symlink', target: linkname }
    else if (type === 'link') yield { path, kind: 'hardlink', mode, target: below(linkname) }
    else if (type === 'character-device') yield { path, kind: 'absent' }
  }
}
