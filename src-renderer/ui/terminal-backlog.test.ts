import { expect, test } from 'vitest'
import { TerminalBacklog } from './terminal-backlog.ts'

const lines = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => `line ${from + n}\n`).join('')

function written(keptLines: number, ...texts: string[]) {
  const backlog = new TerminalBacklog(keptLines)
  for (const text of texts) backlog.add(text)
  let all = ''
  for (let piece; (piece = backlog.take());) all += piece
  return all
}

test('what fits in the terminal comes out whole, however it was cut', () => {
  const texts = [lines(0, 900), 'x'.repeat(5000), '\x1b[3', '1mred\nno end']
  expect(written(1000, ...texts)).toBe(texts.join(''))
})

test('lines that would scroll away are skipped, and their colour carries on', () => {
  const all = written(1000, `\x1b[31m${lines(0, 9000)}`)
  expect(all.startsWith('\x1b[31mline 7')).toBe(true)
  expect(all.endsWith(lines(8000, 9000))).toBe(true)
})

test('lines that redraw themselves push nothing out, and a change of mode is never skipped', () => {
  const progress = 'half done\n\x1b[1A'.repeat(5000)
  expect(written(1000, lines(0, 10), progress)).toBe(lines(0, 10) + progress)
  expect(written(1000, lines(0, 2000), '\x1b[?1049l\n', lines(0, 2000))).toContain('\x1b[?1049l')
})
