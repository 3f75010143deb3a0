import { orUndefined } from '../../../contract/errors.ts'
import { targetOf, type Found } from '../file-tree.ts'
import { toBytes } from '../lossless-text.ts'
import { unsupported } from '../failures.ts'
import { optionsOf } from './options.ts'
import type { Program } from '../process.ts'
import { readable, usedBy } from './files.ts'

const OPTIONS = 'l 1 a,all A,almost-all d,directory h,human-readable r,reverse R,recursive S t F,classify p time-style='
const HALF_A_YEAR_MS = 15_778_476_000

interface Entry {
  name: string
  found: Found
}

/** The packaged ls miscounts blocks and links. */
export const ls: Program = (process) => {
  const { tree } = process
  const { has, last, operands } = optionsOf(
    process.args.filter((arg) => !/^--color=(never|auto)$/.test(arg)),
    OPTIONS,
  )
  const style = last('time-style')?.value
  if (style !== undefined && style !== 'long-iso') throw unsupported(`The time style ${style}`)
  if (has('l') && (process.shell.variables.get('TZ') ?? 'UTC') !== 'UTC') throw unsupported('A time zone')
  const keyOf = ({ found: { stats } }: Entry) => ({ S: stats.size, t: stats.mtimeMs })[last('S', 't')?.name ?? ''] ?? 0
  const sorted = (entries: Entry[]) =>
    entries.sort((a, b) => (has('r') ? -1 : 1) * (keyOf(b) - keyOf(a) || toBytes(a.name).compare(toBytes(b.name))))
  const sizeOf = (bytes: number, unit = 1) => (has('h') ? readable(bytes) : String(bytes / unit))

  function markOf({ stats }: Found): string {
    if (stats.isDirectory()) return has('F', 'p') ? '/' : ''
    return !has('F') ? '' : stats.isSymbolicLink() ? '@' : stats.mode & 0o111 ? '*' : ''
  }
  function columnsOf({ name, found }: Entry): string[] {
    const { stats } = found
    const rights = [...'rwxrwxrwx'].map((letter, index) => (stats.mode & (0o400 >> index) ? letter : '-')).join('')
    const links = stats.isDirectory() ? 2 + found.volume.list(found).filter((entry) => entry.isDirectory()).length : 1
    const [, day = '', month, year, time = ''] = stats.mtime.toUTCString().split(' ')
    const age = Date.now() - stats.mtimeMs
    const usual = `${month} ${day.replace(/^0/, ' ')} ${age > -1000 && age < HALF_A_YEAR_MS ? time.slice(0, 5) : ` ${year}`}`
    const date = style ? stats.mtime.toISOString().slice(0, 16).replace('T', ' ') : usual
    const end = stats.isSymbolicLink() && orUndefined(() => tree.find(found.path, 'follow'))
    const ending = stats.isSymbolicLink()
      ? ` -> ${targetOf(found)}${end && has('F') ? markOf(end) : ''}`
      : markOf(found)
    const kind = stats.isDirectory() ? 'd' : stats.isSymbolicLink() ? 'l' : '-'
    return [kind + rights, String(links), 'root root', sizeOf(stats.size), date, name + ending]
  }
  function show(entries: Entry[]): void {
    const rows = sorted(entries).map((entry) => (has('l') ? columnsOf(entry) : [entry.name + markOf(entry.found)]))
    const widths = [0, 1, 2, 3].map((column) =>
      rows.reduce((most, row) => Math.max(most, has('l') ? (row[column]?.length ?? 0) : 0), 0),
    )
    for (const row of rows)
      process.print(`${row.map((cell, column) => cell.padStart(widths[column] ?? 0)).join(' ')}\n`)
  }
  function list({ name: path, found: folder }: Entry): void {
    if (isAfterOthers) process.print('\n')
    isAfterOthers = true
    if (operands.length > 1 || has('R')) process.print(`${path}:\n`)
    const names = folder.volume.list(folder).flatMap(({ name }) => (has('a', 'A') || !name.startsWith('.') ? name : []))
    const all = last('a', 'A')?.name === 'a' ? ['.', '..', ...names] : names
    const entries = all.map((name) => ({ name, found: tree.find(`${folder.path}/${name}`, 'keep') }))
    if (has('l'))
      process.print(
        `total ${sizeOf(
          entries.reduce((sum, { found }) => sum + usedBy(found), 0),
          1024,
        )}\n`,
      )
    show(entries)
    for (const { name, found } of has('R') ? entries : []) {
      if (found.stats.isDirectory() && !/^\.\.?$/.test(name))
        list({ name: `${path.replace(/\/+$/, '')}/${name}`, found })
    }
  }

  const entries = (operands.length > 0 ? operands : ['.']).flatMap((name) => {
    const [own, end] = (['keep', 'follow'] as const).map((how) =>
      orUndefined(() => tree.find(process.pathOf(name), how)),
    )
    const folder = end?.stats.isDirectory() ? end : undefined
    const found = name.endsWith('/') ? folder : has('l', 'd', 'F') ? own : (folder ?? own)
    if (!found) process.warn(`cannot access '${name}': No such file or directory`)
    return found ? { name, found } : []
  })
  const isOpened = ({ found }: Entry) => found.stats.isDirectory() && !has('d')
  let isAfterOthers = !entries.every(isOpened)
  show(entries.filter((entry) => !isOpened(entry)))
  for (const folder of sorted(entries.filter(isOpened))) list(folder)
  return entries.length < operands.length ? 2 : 0
}
