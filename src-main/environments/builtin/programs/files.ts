// Commands whose packaged builds are wrong about modes or blocks, which WASI does not know.
import { gunzipSync, gzipSync } from 'node:zlib'
import { messageOf } from '../../../contract/errors.ts'
import { errorCode } from '../../../platform/files.ts'
import type { Found } from '../file-tree.ts'
import { reasonOf } from '../fs-error.ts'
import { MAX_DATA_BYTES } from '../streams.ts'
import { Failure, unsupported } from '../failures.ts'
import { countFrom, optionsOf } from './options.ts'
import type { Process, Program } from '../process.ts'
import { statsOf } from '../volume.ts'

const UMASK = 0o22
const BLOCK = 4096
const WHO: Record<string, number> = { u: 0o700, g: 0o70, o: 0o7, a: 0o777 }

/** Goes on after a name that fails, and returns the status. */
function forEach(process: Process, names: string[], action: (name: string) => void): number {
  let status = 0
  for (const name of names) {
    try {
      action(name)
    } catch (error) {
      if (!errorCode(error)) throw error
      process.warn(`cannot access '${name}': ${reasonOf(errorCode(error))}`)
      status = 1
    }
  }
  return status
}

const entriesOf = ({ tree }: Process, folder: Found) =>
  folder.stats.isDirectory()
    ? folder.volume.list(folder).map(({ name }) => ({ name, found: tree.find(`${folder.path}/${name}`, 'keep') }))
    : []

export const chmod: Program = (process) => {
  const isDeep = process.args.includes('-R')
  const [change = '', ...names] = process.args.filter((arg) => arg !== '-R' && arg !== '--')
  const clauses = change.split(',').map((clause) => /^([ugoa]*)([-+=])([rwxX]*)$/.exec(clause))
  const isOctal = /^[0-7]{1,4}$/.test(change)
  if (!isOctal && clauses.includes(null)) throw unsupported(`The mode ${change}`)
  if (names.length === 0) throw new Failure('missing operand', 1)
  function apply(found: Found): void {
    let mode = isOctal ? parseInt(change, 8) : found.stats.mode & 0o777
    for (const [, who = '', how, rights = ''] of clauses.filter((clause) => clause !== null)) {
      const runs = rights.includes('x') || (rights.includes('X') && (found.stats.isDirectory() || (mode & 0o111) > 0))
      const mask = [...who].reduce((all, one) => all | (WHO[one] ?? 0), 0)
      const bits =
        (0o111 * (4 * Number(rights.includes('r')) + 2 * Number(rights.includes('w')) + Number(runs))) &
        (mask || ~UMASK)
      mode = how === '+' ? mode | bits : how === '-' ? mode & ~bits : (mode & ~(mask || 0o777)) | bits
    }
    if (mode & ~0o777) process.warn('only the bits for reading, writing and running are kept')
    else if (found.volume.storedMode(mode, found.stats.isDirectory()) !== mode)
      process.warn('the owner keeps its rights')
    found.volume.setMode(found, mode)
    for (const entry of isDeep ? entriesOf(process, found) : [])
      if (!entry.found.stats.isSymbolicLink()) apply(entry.found)
  }
  return forEach(process, names, (name) => apply(process.tree.find(process.pathOf(name), 'follow')))
}

/** As most disks store it, whatever this computer's does. */
export const usedBy = ({ stats }: Found) =>
  stats.isDirectory() ? BLOCK : stats.isSymbolicLink() ? 0 : BLOCK * Math.ceil(stats.size / BLOCK)

export function readable(bytes: number): string {
  let [size, unit] = [bytes, 0]
  for (; Math.ceil(size) >= 1024; unit++) size /= 1024
  const tenths = Math.ceil(size * 10) / 10
  return unit === 0 ? String(size) : `${tenths < 10 ? tenths.toFixed(1) : Math.ceil(size)}${'KMGTP'[unit - 1]}`
}

export const du: Program = (process) => {
  const { has, last, operands } = optionsOf(
    process.args,
    's,summarize h,human-readable a,all c,total k m b,bytes apparent-size d,max-depth=',
  )
  const deepest = has('s') ? 0 : has('d') ? countFrom(last('d')?.value ?? '') : Infinity
  const unit = { b: 1, k: 1024, m: 1024 ** 2, h: 0 }[last('b', 'k', 'm', 'h')?.name ?? 'k'] ?? 0
  const show = (bytes: number, name: string) =>
    process.print(`${unit ? Math.ceil(bytes / unit) : readable(bytes)}\t${name}\n`)
  const seen = new Set<string>()
  function measure(found: Found, name: string, depth: number): number {
    if (seen.size === seen.add(found.path).size) return 0
    let bytes = has('b', 'apparent-size') && !found.stats.isDirectory() ? found.stats.size : usedBy(found)
    for (const entry of entriesOf(process, found))
      bytes += measure(entry.found, `${name.replace(/\/$/, '')}/${entry.name}`, depth + 1)
    if (depth <= deepest && (depth === 0 || has('a') || found.stats.isDirectory())) show(bytes, name)
    return bytes
  }
  let total = 0
  const status = forEach(process, operands.length > 0 ? operands : ['.'], (name) => {
    total += measure(process.tree.find(process.pathOf(name), name.endsWith('/') ? 'follow' : 'keep'), name, 0)
  })
  if (has('c')) show(total, 'total')
  return status
}

export const gzip =
  (...preset: string[]): Program =>
  (process) => {
    const { tree } = process
    const { has, operands } = optionsOf(
      [...preset, ...process.args],
      'c,stdout d,decompress k,keep f,force t,test n q 1 2 3 4 5 6 7 8 9',
    )
    const isUnpacking = has('d', 't')
    return forEach(process, operands.length > 0 ? operands : ['-'], (name) => {
      if (!isUnpacking && !has('c') && /\.t?gz$/.test(name)) return process.warn(`${name} already has .gz suffix`)
      let bytes = process.readAll(name)
      try {
        bytes = isUnpacking ? gunzipSync(bytes, { maxOutputLength: 8 * MAX_DATA_BYTES }) : gzipSync(bytes)
      } catch (error) {
        throw new Failure(`${name}: ${messageOf(error)}`, 1)
      }
      if (has('t')) return
      if (has('c') || name === '-') return process.write(bytes)
      if (isUnpacking && !/\.t?gz$/.test(name)) throw new Failure(`${name}: unknown suffix`)
      const path = process.pathOf(isUnpacking ? name.replace(/\.gz$/, '').replace(/\.tgz$/, '.tar') : `${name}.gz`)
      if (!has('f') && tree.has(path, 'keep')) throw new Failure(`${path} already exists`)
      const [{ stats }, place] = [tree.find(process.pathOf(name), 'keep'), tree.locate(path, 'keep')]
      if (stats.isSymbolicLink() || statsOf(place)?.isSymbolicLink()) throw unsupported('A symbolic link')
      place.volume.write(place, bytes, 'replace')
      place.volume.setMode(tree.find(path, 'follow'), stats.mode)
      place.volume.setTimes(tree.find(path, 'follow'), stats.atimeMs, stats.mtimeMs)
      if (!has('k')) tree.remove(tree.find(process.pathOf(name), 'keep'))
    })
  }
