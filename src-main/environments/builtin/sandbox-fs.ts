import { randomBytes } from 'node:crypto'
import type { Stats } from 'node:fs'
import { posix } from 'node:path'
import type { BufferEncoding, ByteString, FileContent, FsStat, IFileSystem } from 'just-bash'
import { targetOf, type FileTree } from './file-tree.ts'
import { fsError, withoutHostPaths } from './fs-error.ts'
import { toBytes, toText } from './lossless-text.ts'
import { MAX_DATA_BYTES, MAX_DATA_MB } from './protocol.ts'
import { statsOf } from './volume.ts'

export const TERMINAL = '/dev/tty'
const SHOWN_DEVICES = [TERMINAL, '/dev/stdout', '/dev/stderr']
/** A command reads its input whole before it starts, so even these must end. */
const ENDLESS_BYTES = 1024 * 1024
const devices = new Map<string, () => Buffer>([
  ...['/dev/null', ...SHOWN_DEVICES].map((path) => [path, () => Buffer.alloc(0)] as const),
  ['/dev/zero', () => Buffer.alloc(ENDLESS_BYTES)],
  ['/dev/random', () => randomBytes(ENDLESS_BYTES)],
  ['/dev/urandom', () => randomBytes(ENDLESS_BYTES)],
])
export const isDevice = (path: string) => devices.has(path)
const deviceStat = { isFile: true, isDirectory: false, isSymbolicLink: false, mode: 0o666, size: 0, mtime: new Date(0) }

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null }

function nonUtf8(options?: Encoding): BufferEncoding | undefined {
  const encoding = typeof options === 'string' ? options : options?.encoding
  return !encoding || encoding === 'utf8' || encoding === 'utf-8' ? undefined : encoding
}

function bytesOf(content: FileContent, options?: Encoding): Uint8Array {
  if (typeof content !== 'string') return content
  const encoding = nonUtf8(options)
  // just-bash calls some text "binary" after looking at its start alone.
  const isText = !encoding || (encoding === 'binary' && /[\u0100-\uffff]/.test(content))
  return isText ? toBytes(content) : Buffer.from(content, encoding)
}

const kindOf = (entry: Pick<Stats, 'isFile' | 'isDirectory' | 'isSymbolicLink'>) => ({
  isFile: entry.isFile(),
  isDirectory: entry.isDirectory(),
  isSymbolicLink: entry.isSymbolicLink(),
})

function attempt<Value>(path: string, action: () => Value): Promise<Value> {
  try {
    return Promise.resolve(action())
  } catch (error) {
    return Promise.reject(withoutHostPaths(error, path) as Error)
  }
}

/** The file tree and a few devices, in the shape that just-bash asks for. */
export class SandboxFs implements IFileSystem {
  constructor(
    private readonly tree: FileTree,
    private readonly show: (bytes: Uint8Array) => void,
  ) {}

  readFile(path: string, options?: Encoding): Promise<string> {
    const encoding = nonUtf8(options)
    return attempt(path, () => (encoding ? this.read(path).toString(encoding) : toText(this.read(path))))
  }

  readFileBytes(path: string): Promise<ByteString> {
    return attempt(path, () => this.read(path).toString('latin1') as unknown as ByteString)
  }

  readFileBuffer(path: string): Promise<Uint8Array> {
    return attempt(path, () => this.read(path))
  }

  writeFile(path: string, content: FileContent, options?: Encoding): Promise<void> {
    return attempt(path, () => this.write(path, bytesOf(content, options), 'replace'))
  }

  appendFile(path: string, content: FileContent, options?: Encoding): Promise<void> {
    return attempt(path, () => this.write(path, bytesOf(content, options), 'append'))
  }

  exists(path: string): Promise<boolean> {
    return Promise.resolve(devices.has(path) || this.tree.has(path, 'follow'))
  }

  stat(path: string): Promise<FsStat> {
    return attempt(path, () => this.describe(path, 'follow'))
  }

  lstat(path: string): Promise<FsStat> {
    return attempt(path, () => this.describe(path, 'keep'))
  }

  realpath(path: string): Promise<string> {
    return attempt(path, () => (devices.has(path) ? path : this.tree.find(path, 'follow').path))
  }

  readlink(path: string): Promise<string> {
    return attempt(path, () => targetOf(this.tree.find(path, 'keep')))
  }

  async readdir(path: string): Promise<string[]> {
    return (await this.readdirWithFileTypes(path)).map(({ name }) => name)
  }

  readdirWithFileTypes(path: string) {
    return attempt(path, () => {
      const folder = this.tree.find(path, 'follow')
      if (!folder.stats.isDirectory()) throw fsError('ENOTDIR', path)
      return folder.volume.list(folder).map((entry) => ({ name: entry.name, ...kindOf(entry) }))
    })
  }

  mkdir(path: string, options?: { recursive?: boolean }): Promise<void> {
    return attempt(path, () => {
      if (options?.recursive) return this.tree.makeFolders(path)
      const place = this.tree.vacancy(path)
      place.volume.makeFolder(place)
    })
  }

  createExclusive(path: string, { mode, directory }: { mode: number; directory?: boolean }): Promise<void> {
    return attempt(path, () => {
      const place = this.tree.vacancy(path)
      if (directory) place.volume.makeFolder(place)
      else place.volume.write(place, new Uint8Array(), 'replace')
      place.volume.setMode(this.tree.find(path, 'keep'), mode)
    })
  }

  async rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void> {
    if (options?.force && !(await this.lstat(path).catch(() => undefined))) return
    return attempt(path, () => {
      const place = this.tree.find(path, 'keep')
      const isRefused = place.stats.isDirectory() && !options?.recursive && place.volume.list(place).length > 0
      if (isRefused) throw fsError('ENOTEMPTY', path)
      this.tree.remove(place)
    })
  }

  cp(source: string, path: string, options?: { recursive?: boolean }): Promise<void> {
    return attempt(path, () => {
      if (devices.has(source) || devices.has(path)) return this.write(path, this.read(source), 'replace')
      const from = this.tree.find(source, options?.recursive ? 'keep' : 'follow')
      if (from.stats.isDirectory() && !options?.recursive) throw fsError('EISDIR', source)
      this.tree.copy(from, path)
    })
  }

  mv(source: string, path: string): Promise<void> {
    return attempt(path, () => this.tree.move(this.tree.find(source, 'keep'), path))
  }

  chmod(path: string, mode: number): Promise<void> {
    return attempt(path, () => {
      const place = this.tree.find(path, 'follow')
      place.volume.setMode(place, mode)
    })
  }

  utimes(path: string, accessed: Date, modified: Date): Promise<void> {
    return attempt(path, () => {
      const place = this.tree.find(path, 'follow')
      place.volume.setTimes(place, accessed.getTime(), modified.getTime())
    })
  }

  symlink(target: string, path: string): Promise<void> {
    return attempt(path, () => {
      const place = this.tree.vacancy(path)
      place.volume.makeLink(place, target)
    })
  }

  /** A copy. A real hard link would be parted at its first change anyway, since its other names may be anywhere. */
  link(source: string, path: string): Promise<void> {
    return attempt(path, () => {
      const from = this.tree.find(source, 'keep')
      if (from.stats.isDirectory()) throw fsError('EPERM', source)
      this.tree.copy(from, this.tree.vacancy(path).path, { keepTimes: true })
    })
  }

  resolvePath(base: string, path: string): string {
    // As in bash, an empty name is no file. Otherwise `find "$UNSET" -delete` would empty the current folder.
    return path === '' ? '/dev/null/none' : posix.resolve('/', base, path)
  }

  /** Optional, and it would mean walking the user's folder. */
  getAllPaths(): string[] {
    return []
  }

  private describe(path: string, lastLink: 'follow' | 'keep'): FsStat {
    if (devices.has(path)) return { ...deviceStat, identity: path }
    const { stats, path: identity } = this.tree.find(path, lastLink)
    return { ...kindOf(stats), mode: stats.mode & 0o7777, size: stats.size, mtime: stats.mtime, identity }
  }

  private read(path: string): Buffer {
    const device = devices.get(path)
    if (device) return device()
    const file = this.tree.find(path, 'follow')
    // A pipe or a device in the user's folder would block the worker, or reach past the sandbox.
    if (!file.stats.isFile()) throw fsError(file.stats.isDirectory() ? 'EISDIR' : 'EPERM', path)
    if (file.stats.size > MAX_DATA_BYTES) {
      // Said here, because most commands report any failure to read as a missing file.
      const advice = 'grep, wc -l, wc -c, head, tail, cp and mv take one file of any size, given by name'
      this.show(toBytes(`bash: ${path} is too large to read whole: the limit is ${MAX_DATA_MB} MB (${advice})\n`))
      throw fsError('EFBIG', path)
    }
    return file.volume.read(file, 0, file.stats.size)
  }

  private write(path: string, bytes: Uint8Array, how: 'replace' | 'append'): void {
    if (SHOWN_DEVICES.includes(path)) this.show(bytes)
    if (devices.has(path)) return
    const file = this.tree.locate(path, 'follow')
    if (statsOf(file)?.isDirectory()) throw fsError('EISDIR', path)
    file.volume.write(file, bytes, how)
  }
}
