// Runs a WebAssembly program on the sandbox's files. These calls are all that it can reach.
import { hash, randomFillSync } from 'node:crypto'
import { fstatSync, ftruncateSync, type Stats } from 'node:fs'
import { posix } from 'node:path'
import { orUndefined } from '../../contract/errors.ts'
import { errorCode } from '../../platform/files.ts'
import { targetOf, type Found } from './file-tree.ts'
import { fsError } from './fs-error.ts'
import { toBytes, toText } from './lossless-text.ts'
import type { Process } from './process.ts'
import { device, type Stream } from './streams.ts'

const ERRNO: Record<string, number> = {
  ...{ EACCES: 2, EBADF: 8, EBUSY: 10, EEXIST: 20, EFBIG: 22, EINVAL: 28, EIO: 29, EISDIR: 31, ELOOP: 32, EMFILE: 33 },
  ...{ ENAMETOOLONG: 37, ENOENT: 44, ENOSPC: 51, ENOSYS: 52, ENOTDIR: 54, ENOTEMPTY: 55, EPERM: 63, ESPIPE: 70 },
}
const TYPE = { pipe: 0, device: 2, folder: 3, file: 4, link: 7 }
const MODE = { pipe: 0o10600, device: 0o20666, folder: 0o40000, file: 0o100000, link: 0o120000 }
const [CREATE, DIRECTORY, EXCLUSIVE, TRUNCATE] = [1, 2, 4, 8]
const [APPEND, MAY_WRITE, MAY_SEEK] = [1, 64n, 36n]
const FIRST_FREE = 3
/** The builds of coreutils set this bit in the numbers of the folders that they start with. */
const PREOPEN_TAG = 0x40000000
const MAX_OPEN = 512
const asleep = new Int32Array(new SharedArrayBuffer(4))

interface Handle {
  stream: Stream
  path: string
  isFolder?: boolean
  flags?: number
  /** The name under which the program is told of a folder at its start. */
  preopen?: string
  listing?: Buffer[]
}

class Exit extends Error {
  constructor(readonly status: number) {
    super()
  }
}

const kindOf = (stats: Pick<Stats, 'isDirectory' | 'isSymbolicLink' | 'isFile'>) =>
  stats.isDirectory() ? 'folder' : stats.isSymbolicLink() ? 'link' : stats.isFile() ? 'file' : 'pipe'
const nanoseconds = (ms: number) => BigInt(Math.round(ms * 1000)) * 1000n
/** By its path, since a file in an overlay changes its number on the host when it is first written. */
const inodeOf = (path: string) => hash('md5', path, 'buffer').readBigUInt64LE() >> 16n

export interface WasiOptions {
  args: string[]
  variables: Record<string, string>
  /** Each name that the program knows, with its folder in the sandbox. */
  preopens: Record<string, string>
}

export function runWasi(module: WebAssembly.Module, process: Process, options: WasiOptions): number {
  const { tree, shell } = process
  const handles = new Map<number, Handle>(
    [
      ...[0, 1, 2].map((number) => ({ stream: shell.streams.get(number) ?? device(), path: `/dev/fd/${number}` })),
      ...Object.entries(options.preopens).map(([preopen, path]) => ({
        stream: device(),
        path,
        preopen,
        isFolder: true,
      })),
    ].entries(),
  )
  const memory = () => Buffer.from((instance.exports.memory as WebAssembly.Memory).buffer)
  const slice = (at: number, length: number) => memory().subarray(at, at + length)
  const set32 = (at: number, value: number) => void memory().writeUInt32LE(value, at)
  const set64 = (at: number, value: number | bigint) =>
    void memory().writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)), at)

  function handleOf(fd: number): Handle {
    const handle = handles.get(fd & ~PREOPEN_TAG)
    if (!handle) throw fsError('EBADF', '')
    return handle
  }
  function pathOf(fd: number, at: number, length: number): string {
    const name = toText(slice(at, length))
    if (name === '') throw fsError('ENOENT', name)
    // ripgrep is told of files in the same way as of folders.
    if (name === '.' && handleOf(fd).preopen === handleOf(fd).path) return handleOf(fd).path
    return name.startsWith('/') ? name : `${handleOf(fd).path.replace(/\/$/, '')}/${name}`
  }
  function find(path: string, follows = 0): Found {
    const found = tree.find(path, follows & 1 || path.endsWith('/') ? 'follow' : 'keep')
    if (path.endsWith('/') && !found.stats.isDirectory()) throw fsError('ENOTDIR', path)
    return found
  }
  type Description = { path: string; kind: keyof typeof TYPE; stats?: Partial<Stats> }
  function describe(path: string, follows: number, stream = shell.deviceAt(path)): Description {
    if (stream && !stream.file) {
      // The build of cat knows only files and folders, and that of wc believes the size of a pipe.
      const kind = process.name === 'cat' ? 'file' : stream.size === undefined ? 'device' : 'pipe'
      return { path, kind, stats: { size: stream.size && stream.size - stream.position } }
    }
    const found = stream?.file
      ? { path: stream.file.path, stats: fstatSync(stream.file.descriptor) }
      : find(path, follows)
    return { ...found, kind: kindOf(found.stats) }
  }
  function describeOpen(fd: number): Description {
    const { path, stream, isFolder } = handleOf(fd)
    return describe(path, 1, isFolder ? undefined : stream)
  }
  const modeOf = ({ kind, stats }: Description) => MODE[kind] | ((stats?.mode ?? 0) & 0o7777)
  function writeStat(at: number, { path, kind, stats }: Description): void {
    const { size = 0, atimeMs = 0, mtimeMs = 0, ctimeMs = 0 } = stats ?? {}
    // WASI has no place for a mode, so Python is told it as the device, and sets it by a link to /dev/mode/MODE.
    const words = [
      (stats?.mode ?? 0) & 0o777,
      inodeOf(path),
      TYPE[kind],
      1,
      size,
      ...[atimeMs, mtimeMs, ctimeMs].map(nanoseconds),
    ]
    for (const [index, word] of words.entries()) set64(at + 8 * index, word)
  }
  function setTimes(place: Found, accessed: bigint, modified: bigint, flags: number): void {
    const pick = (given: bigint, bits: number, old: number) =>
      bits & 2 ? Date.now() : bits & 1 ? Number(given / 1000n) / 1000 : old
    const { atimeMs, mtimeMs } = place.stats
    place.volume.setTimes(place, pick(accessed, flags, atimeMs), pick(modified, flags >> 2, mtimeMs))
  }
  /** WASI has no way to ask for a private file, which is what mktemp makes. */
  function made(path: string, privateMode: number): void {
    const place = process.name === 'mktemp' && find(path)
    if (place) place.volume.setMode(place, privateMode)
  }
  function descriptorOf(fd: number): number {
    const descriptor = handleOf(fd).stream.file?.descriptor
    if (descriptor === undefined) throw fsError('ESPIPE', '')
    return descriptor
  }

  /** Moves bytes through each of a list of buffers, until one is left short. */
  const transfer =
    (move: (file: Stream, buffer: Buffer) => number) => (fd: number, list: number, count: number, out: number) => {
      const { stream, isFolder } = handleOf(fd)
      if (isFolder) throw fsError('EISDIR', '')
      let total = 0
      for (let at = list; at < list + 8 * count; at += 8) {
        const buffer = slice(memory().readUInt32LE(at), memory().readUInt32LE(at + 4))
        const moved = move(stream, buffer)
        total += moved
        if (moved < buffer.length) break
      }
      set32(out, total)
    }
  const read = transfer((file, buffer) => file.read(buffer.length).copy(buffer))
  const write = transfer((file, buffer) => (file.write(Buffer.from(buffer)), buffer.length))
  const atOffset = (call: typeof read) => (fd: number, list: number, count: number, offset: bigint, out: number) => {
    const { stream } = handleOf(fd)
    const { position } = stream
    stream.position = Number(offset)
    call(fd, list, count, out)
    stream.position = position
  }
  function strings(name: string, texts: string[]) {
    const all = texts.map((text) => toBytes(`${text}\0`))
    return {
      [`${name}_sizes_get`](count: number, size: number) {
        set32(count, all.length)
        set32(size, Buffer.concat(all).length)
      },
      [`${name}_get`](list: number, at: number) {
        for (const [index, bytes] of all.entries()) {
          set32(list + 4 * index, at)
          at += bytes.copy(memory(), at)
        }
      },
    }
  }
  function seek(fd: number, offset: bigint, whence: number, out: number): void {
    const [{ size }, { stream }] = [fstatSync(descriptorOf(fd)), handleOf(fd)]
    const position = ([0, stream.position, size][whence] ?? 0) + Number(offset)
    if (position < 0) throw fsError('EINVAL', '')
    set64(out, (stream.position = position))
  }
  const now = (id: number) => nanoseconds(id === 0 ? Date.now() : performance.now())
  const nothing = () => {}
  const truncate = (fd: number, size: bigint) => ftruncateSync(descriptorOf(fd), Number(size))

  const calls = {
    ...strings('args', options.args),
    ...strings(
      'environ',
      Object.entries(options.variables).map((pair) => pair.join('=')),
    ),
    clock_res_get: (_: number, out: number) => set64(out, 1000),
    clock_time_get: (id: number, _: bigint, out: number) => set64(out, now(id)),
    random_get: (at: number, length: number) => void randomFillSync(slice(at, length)),
    proc_exit(status: number) {
      throw new Exit(status)
    },
    poll_oneoff(list: number, events: number, count: number, out: number) {
      if (count !== 1 || slice(list, 48)[8] !== 0) throw fsError('ENOSYS', '')
      const wish = slice(list, 48)
      const wait = wish.readBigUInt64LE(24) - (wish.readUInt16LE(40) & 1 ? now(wish.readUInt32LE(16)) : 0n)
      Atomics.wait(asleep, 0, 0, Number(wait) / 1e6)
      wish.copy(slice(events, 32).fill(0), 0, 0, 8)
      set32(out, 1)
    },
    ...{
      sched_yield: nothing,
      fd_advise: nothing,
      fd_sync: nothing,
      fd_datasync: nothing,
      fd_fdstat_set_flags: nothing,
    },
    ...{ fd_read: read, fd_write: write, fd_pread: atOffset(read), fd_pwrite: atOffset(write), fd_seek: seek },
    fd_tell: (fd: number, out: number) => seek(fd, 0n, 1, out),
    fd_close(fd: number) {
      process.close(handleOf(fd).stream)
      handles.delete(fd)
    },
    fd_prestat_get(fd: number, out: number) {
      const { preopen } = handleOf(fd)
      if (preopen === undefined) throw fsError('EBADF', '')
      set64(out, BigInt(toBytes(preopen).length) << 32n)
    },
    fd_prestat_dir_name: (fd: number, at: number) => void toBytes(handleOf(fd).preopen ?? '').copy(memory(), at),
    fd_fdstat_get(fd: number, out: number) {
      const { stream, isFolder, flags = 0 } = handleOf(fd)
      const isStream = !stream.file && !isFolder
      set64(out, TYPE[isFolder ? 'folder' : isStream ? 'pipe' : 'file'] | (flags << 16))
      set64(out + 8, isStream ? ~MAY_SEEK : -1n)
      set64(out + 16, -1n)
    },
    fd_filestat_get: (fd: number, out: number) => writeStat(out, describeOpen(fd)),
    fd_filestat_set_size: truncate,
    fd_filestat_set_times: (fd: number, accessed: bigint, modified: bigint, flags: number) =>
      setTimes(find(handleOf(fd).path, 1), accessed, modified, flags),
    fd_readdir(fd: number, at: number, length: number, cookie: bigint, out: number) {
      const handle = handleOf(fd)
      if (cookie === 0n || !handle.listing) {
        const folder = find(`${handle.path}/`)
        handle.listing = folder.volume.list(folder).map((entry, index) => {
          const [head, name] = [Buffer.alloc(24), toBytes(entry.name)]
          head.writeUInt32LE(index + 1)
          head.writeBigUInt64LE(inodeOf(posix.join(folder.path, entry.name)), 8)
          head.writeUInt32LE(name.length, 16)
          head.writeUInt8(TYPE[kindOf(entry)], 20)
          return Buffer.concat([head, name])
        })
      }
      const target = slice(at, length)
      let used = 0
      for (let index = Number(cookie); index < handle.listing.length && used < length; index++)
        used += handle.listing[index]?.copy(target, used) ?? 0
      set32(out, used)
    },
    path_open(
      ...[fd, follows, at, length, how, rights, , flags, out]: [
        number,
        number,
        number,
        number,
        number,
        bigint,
        bigint,
        number,
        number,
      ]
    ) {
      const path = pathOf(fd, at, length)
      const writes = (rights & MAY_WRITE) !== 0n
      let handle: Handle | undefined
      if (handles.size > MAX_OPEN) throw fsError('EMFILE', path)
      if (!shell.deviceAt(path)) {
        if (how & EXCLUSIVE) tree.vacancy(path)
        const found = how & CREATE && !path.endsWith('/') ? orUndefined(() => find(path, follows)) : find(path, follows)
        if (found?.stats.isSymbolicLink()) throw fsError('ELOOP', path)
        if (how & DIRECTORY && !found?.stats.isDirectory()) throw fsError('ENOTDIR', path)
        if (found?.stats.isDirectory() && (how & DIRECTORY || !writes))
          handle = { stream: device(), path: found.path, isFolder: true }
        if (!found) {
          process.close(process.open(path, 'update'))
          made(path, 0o600)
        }
      }
      handle ??= {
        stream: process.open(
          path,
          how & TRUNCATE ? 'replace' : !writes ? 'read' : flags & APPEND ? 'append' : 'update',
        ),
        path: shell.deviceAt(path) ? path : find(path, 1).path,
        flags,
      }
      let free = FIRST_FREE
      while (handles.has(free)) free++
      handles.set(free, handle)
      set32(out, free)
    },
    path_filestat_get: (fd: number, follows: number, at: number, length: number, out: number) =>
      writeStat(out, describe(pathOf(fd, at, length), follows)),
    path_filestat_set_times: (
      fd: number,
      follows: number,
      at: number,
      length: number,
      ...times: [bigint, bigint, number]
    ) => setTimes(find(pathOf(fd, at, length), follows), ...times),
    path_create_directory(fd: number, at: number, length: number) {
      const place = tree.vacancy(pathOf(fd, at, length))
      place.volume.makeFolder(place)
      made(place.path, 0o700)
    },
    path_remove_directory(fd: number, at: number, length: number) {
      const path = pathOf(fd, at, length)
      const folder = tree.find(path, 'keep')
      if (!folder.stats.isDirectory()) throw fsError('ENOTDIR', path)
      if (path.endsWith('/.')) throw fsError('EINVAL', path)
      if (folder.volume.list(folder).length > 0) throw fsError('ENOTEMPTY', path)
      tree.remove(folder)
    },
    path_unlink_file(fd: number, at: number, length: number) {
      const file = find(pathOf(fd, at, length))
      if (file.stats.isDirectory()) throw fsError('EISDIR', file.path)
      tree.remove(file)
    },
    path_rename(fd: number, at: number, length: number, ...to: [number, number, number]) {
      const [from, path] = [find(pathOf(fd, at, length)), pathOf(...to)]
      if (path.endsWith('/') && !from.stats.isDirectory()) throw fsError('ENOTDIR', path)
      if (/\/\.\.?\/*$/.test(pathOf(fd, at, length))) throw fsError('EBUSY', from.path)
      tree.move(from, path)
    },
    path_link(fd: number, _: number, at: number, length: number, ...to: [number, number, number]) {
      const [, mode] = /^\/dev\/mode\/(\d+)$/.exec(pathOf(...to)) ?? []
      // A real hard link would be parted at its first change, since its other names may be anywhere.
      if (!mode) throw fsError('EPERM', pathOf(...to))
      const file = find(pathOf(fd, at, length), 1)
      file.volume.setMode(file, Number(mode))
    },
    path_symlink(at: number, length: number, ...to: [number, number, number]) {
      const place = tree.vacancy(pathOf(...to))
      place.volume.makeLink(place, toText(slice(at, length)))
    },
    path_readlink(fd: number, at: number, length: number, buffer: number, room: number, out: number) {
      const link = find(pathOf(fd, at, length))
      if (!link.stats.isSymbolicLink()) throw fsError('EINVAL', link.path)
      set32(out, toBytes(targetOf(link)).copy(slice(buffer, room)))
    },

    // What the builds of coreutils add to WASI, which knows no modes or users.
    ...{ ftruncate: truncate, set_open_mode: nothing },
    path_mode: (fd: number, at: number, length: number, follows: number) =>
      orUndefined(() => modeOf(describe(pathOf(fd, at, length), follows))) ?? 0,
    fd_mode: (fd: number) => orUndefined(() => modeOf(describeOpen(fd))) ?? 0,
    ...{ path_size: () => -1n, fd_size: () => -1n, path_rdev: () => 0n },
    isatty: (_: number, out: number) => set32(out, 0),
    getuid: (out: number) => set32(out, 0),
  } as Record<string, (...args: unknown[]) => unknown>

  const imports: Record<string, Record<string, (...args: unknown[]) => unknown>> = {}
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    const call = Object.hasOwn(calls, name) ? calls[name] : undefined
    ;(imports[group] ??= {})[name] = (...args) => {
      try {
        // WebAssembly hands over an address above 2 GB as a negative number.
        return call ? (call(...args.map((arg) => (typeof arg === 'number' ? arg >>> 0 : arg))) ?? 0) : ERRNO.ENOSYS
      } catch (error) {
        const code = errorCode(error)
        if (!code) throw error
        return ERRNO[code] ?? ERRNO.EIO
      }
    }
  }
  const instance = new WebAssembly.Instance(module, imports)
  try {
    ;(instance.exports._start as () => void)()
    return 0
  } catch (error) {
    if (error instanceof Exit) return error.status & 0xff
    throw error
  }
}
