import { appendFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { AppendLog } from './append-log.ts'

function newLog() {
  const folder = mkdtempSync(join(tmpdir(), 'botyard-log-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return new AppendLog(join(folder, 'log'))
}

test.each([
  ['half a line', '{"cut', ['first', '{"cut', 'second']],
  ['zeros', '\0\0\0', ['first', 'second']],
])('a line is whole after a crash that left %s', (_, left, lines) => {
  const log = newLog()
  log.appendAndClose('first')
  appendFileSync(log.file, left)
  new AppendLog(log.file).appendAndClose('second')
  expect(log.lines()).toEqual(lines)
})

test('a reader gets each line once, and only when it is whole', () => {
  const log = newLog()
  const taken = []
  const read = () => log.readNew((lines) => taken.push(lines))
  appendFileSync(log.file, 'één\ntw')
  read()
  appendFileSync(log.file, 'ee\n')
  read()
  read()
  expect(taken).toEqual([['één'], ['twee'], []])
})

test('lines that a reader failed on are offered again', () => {
  const log = newLog()
  log.appendAndClose('first')
  const fail = () => {
    throw new Error('Too new')
  }
  expect(() => log.readNew(fail)).toThrow('Too new')
  expect(() => log.readNew(fail)).toThrow('Too new')
  const taken = []
  log.readNew((lines) => taken.push(...lines))
  expect(taken).toEqual(['first'])
})
