import { posix } from 'node:path'
import { diffArrays } from 'diff'
import { orUndefined } from '../../../contract/errors.ts'
import { Failure } from '../failures.ts'
import { toText } from '../lossless-text.ts'
import type { Program } from '../process.ts'
import { countFrom, optionsOf } from './options.ts'

const OPTIONS =
  'u,unified U= q,brief r,recursive s,report-identical-files i,ignore-case w,ignore-all-space b,ignore-space-change strip-trailing-cr'

/** Lines `from` up to `to` of the one file give way to those of the other. */
interface Change {
  from: [number, number]
  to: [number, number]
}

/** Where a run of changed lines could lie higher or lower, GNU's takes the lowest place, or one beside a change in the other file. */
function slide(lines: string[], changed: boolean[], others: boolean[]): void {
  const busy = new Set<number>()
  others.reduce((kept, isChanged) => (isChanged ? (busy.add(kept), kept) : kept + 1), 0)
  for (let start = 0, kept = 0; start < lines.length; start++, kept++) {
    if (!changed[start]) continue
    let end = start
    const move = (step: 1 | -1) => {
      ;[changed[step > 0 ? start++ : --end], changed[step > 0 ? end++ : --start]] = [false, true]
      kept += step
    }
    let [length, best] = [-1, -1]
    while (changed[end]) end++
    while (length !== end - start) {
      length = end - start
      while (start > 0 && lines[start - 1] === lines[end - 1]) for (move(-1); changed[start - 1];) start--
      for (
        best = busy.has(kept) ? end : -1;
        end < lines.length && lines[start] === lines[end];
        best = busy.has(kept) ? end : best
      )
        for (move(1); changed[end];) end++
    }
    while (best >= 0 && best < end) move(-1)
    start = end
  }
}

function changesOf(a: string[], b: string[]): Change[] {
  const [gone, added]: [boolean[], boolean[]] = [[], []]
  for (const part of diffArrays(a, b)) {
    for (let count = 0; count < part.count; count++) {
      if (!part.added) gone.push(part.removed)
      if (!part.removed) added.push(part.added)
    }
  }
  slide(a, gone, added)
  slide(b, added, gone)
  const changes: Change[] = []
  for (let i = 0, j = 0; i < a.length || j < b.length; i++, j++) {
    const from: Change['from'] = [i, j]
    while (gone[i]) i++
    while (added[j]) j++
    if (i > from[0] || j > from[1]) changes.push({ from, to: [i, j] })
  }
  return changes
}

const marked = (mark: string, lines: string[]) =>
  lines.map((line) => `${mark}${line}${line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n'}`).join('')

function normal(a: string[], b: string[], { from: [i, j], to: [k, l] }: Change): string {
  const range = (start: number, end: number) => (end - start > 1 ? `${start + 1},${end}` : end)
  const kind = i === k ? 'a' : j === l ? 'd' : 'c'
  return `${range(i, k)}${kind}${range(j, l)}\n${marked('< ', a.slice(i, k))}${kind === 'c' ? '---\n' : ''}${marked('> ', b.slice(j, l))}`
}

function unified(a: string[], b: string[], changes: Change[], context: number): string {
  const range = (start: number, count: number) => (count === 1 ? start + 1 : `${start + Math.min(1, count)},${count}`)
  let [text, body, start] = ['', '', [0, 0] as Change['from']]
  for (const [index, { from, to }] of changes.entries()) {
    if (body === '') {
      const lead = Math.min(context, from[0])
      ;[start, body] = [[from[0] - lead, from[1] - lead], marked(' ', a.slice(from[0] - lead, from[0]))]
    }
    const gap = (changes[index + 1]?.from[0] ?? Infinity) - to[0]
    const after = a.slice(to[0], to[0] + (gap > 2 * context ? context : gap))
    body += marked('-', a.slice(from[0], to[0])) + marked('+', b.slice(from[1], to[1])) + marked(' ', after)
    if (gap <= 2 * context) continue
    text += `@@ -${range(start[0], to[0] + after.length - start[0])} +${range(start[1], to[1] + after.length - start[1])} @@\n${body}`
    body = ''
  }
  return text
}

export const diff: Program = (process) => {
  const { has, last, operands } = optionsOf(process.args, OPTIONS)
  const [left, right, extra] = operands
  if (left === undefined || right === undefined || extra !== undefined) throw new Failure('give two files or folders')
  const look = (name: string) =>
    name === '-' ? undefined : orUndefined(() => process.tree.find(process.pathOf(name), 'follow'))
  const inside = (folder: string, name: string) => `${folder.replace(/\/+$/, '')}/${name}`
  const shown = (name: string) => (/[ "\\]/.test(name) ? JSON.stringify(name) : name)
  const say = (text: string, status: number) => (process.print(`${text}\n`), status)
  function keyOf(line: string): string {
    const cased = has('i') ? line.replace(/[A-Z]/g, (letter) => letter.toLowerCase()) : line
    return has('w')
      ? cased.replace(/[\t-\r ]/g, '')
      : has('b')
        ? cased.replace(/[\t-\r ]+/g, ' ').replace(/ $/, '')
        : cased
  }

  function compareFiles(names: [string, string], isBelow: boolean): number {
    const texts = names.map((name) => toText(process.readAll(name)))
    const [a = [], b = []] = texts.map(
      (text) => (has('strip-trailing-cr') ? text.replaceAll('\r\n', '\n') : text).match(/[^\n]*\n|[^\n]+/g) ?? [],
    )
    const [x = [], y = []] = [a, b].map((lines) => lines.map(keyOf))
    if (x.length === y.length && x.every((key, index) => key === y[index]))
      return has('s') ? say(`Files ${names.join(' and ')} are identical`, 0) : 0
    if (has('q') || texts.some((text) => text.includes('\0')))
      return say(`${has('q') ? 'Files' : 'Binary files'} ${names.join(' and ')} differ`, 1)
    if (isBelow)
      say(['diff', ...process.args.filter((arg) => !operands.includes(arg)), ...names.map(shown)].join(' '), 1)
    for (const [index, name] of has('u', 'U') ? names.entries() : []) {
      const time = (look(name)?.stats.mtime ?? new Date()).toISOString().replace('T', ' ').replace('Z', '000000 +0000')
      say(`${index === 0 ? '---' : '+++'} ${shown(name)}\t${time}`, 1)
    }
    const changes = changesOf(x, y)
    process.print(
      has('u', 'U')
        ? unified(a, b, changes, countFrom(last('U')?.value ?? '3'))
        : changes.map((change) => normal(a, b, change)).join(''),
    )
    return 1
  }

  function compare(a: string, b: string, isBelow: boolean): number {
    const [inA, inB] = [look(a), look(b)].map((found) =>
      found?.stats.isDirectory() ? new Set(found.volume.list(found).map(({ name }) => name)) : undefined,
    )
    if (isBelow && !inA !== !inB)
      return say(
        `File ${a} is a ${inA ? 'directory' : 'regular file'} while file ${b} is a ${inB ? 'directory' : 'regular file'}`,
        1,
      )
    if (!inA || !inB)
      return compareFiles([inA ? inside(a, posix.basename(b)) : a, inB ? inside(b, posix.basename(a)) : b], isBelow)
    if (isBelow && !has('r')) return say(`Common subdirectories: ${a} and ${b}`, 0)
    const statuses = [...new Set([...inA, ...inB])]
      .sort()
      .map((name) =>
        inA.has(name) && inB.has(name)
          ? compare(inside(a, name), inside(b, name), true)
          : say(`Only in ${inA.has(name) ? a : b}: ${name}`, 1),
      )
    return Number(statuses.includes(1))
  }
  return compare(left, right, false)
}
