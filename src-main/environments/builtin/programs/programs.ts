// Every program of the built-in sandbox, but for the shell's own.
import { Failure, unsupported } from '../failures.ts'
import { ESCAPED_BYTE, toText } from '../lossless-text.ts'
import type { Program } from '../process.ts'
import { awk } from './awk/awk.ts'
import { COREUTILS } from './coreutils.ts'
import { diff } from './diff.ts'
import { chmod, du, gzip } from './files.ts'
import { find, xargs } from './find.ts'
import { grep } from './grep.ts'
import { ls } from './ls.ts'
import { optionsOf } from './options.ts'
import { inPython, jq, python, ripgrep } from './packaged.ts'
import { sed } from './sed.ts'
import { transfer } from './transfer.ts'

function millisecondsIn(text = ''): number {
  const [, count, unit = ''] = /^(\d*\.?\d+)([smh]?)$/.exec(text) ?? []
  if (!count) throw new Failure(`invalid time interval '${text}'`, 1)
  return Number(count) * ({ m: 60_000, h: 3_600_000 }[unit] ?? 1000)
}

const sleep: Program = ({ args }) => {
  Atomics.wait(
    new Int32Array(new SharedArrayBuffer(4)),
    0,
    0,
    args.reduce((sum, arg) => sum + millisecondsIn(arg), 0),
  )
  return 0
}

const timeout: Program = (process) => {
  const [limit, ...words] = process.args
  if (limit?.startsWith('-')) throw unsupported(limit)
  const deadline = Date.now() + (millisecondsIn(limit) || Infinity)
  const status = process.spawn(words)
  if (Date.now() > deadline) throw unsupported(`Stopping ${words[0]}, which ran to its end after ${limit},`)
  return status
}

const yes: Program = (process) => {
  const lines = `${process.args.join(' ') || 'y'}\n`.repeat(4096)
  for (;;) process.print(lines)
}

const rev: Program = (process) => {
  const { operands } = optionsOf(process.args, '')
  for (const file of operands.length > 0 ? operands : ['-']) {
    for (const line of process.lines(process.pieces(file))) {
      if (ESCAPED_BYTE.test(line)) throw new Failure(`${file} is not UTF-8`, 1)
      process.print(line.replace(/[^\n]+/, (text) => [...text].reverse().join('')))
    }
  }
  return 0
}

/** The packaged one cannot read its standard input. */
const tac: Program = (process) => {
  const { operands } = optionsOf(process.args, '')
  for (const file of operands.length > 0 ? operands : ['-']) {
    const bytes = process.readAll(file)
    for (let end = bytes.length; end > 0;) {
      const start = end > 1 ? bytes.lastIndexOf('\n', end - 2) + 1 : 0
      process.print(toText(bytes.subarray(start, end)))
      end = start
    }
  }
  return 0
}

export const PROGRAMS: Record<string, Program> = {
  ...COREUTILS,
  ...{ awk, gawk: awk, chmod, diff, du, find, jq, ls, python, python3: python, rev, rg: ripgrep, sed, sleep, timeout },
  ...{ tac, xargs, yes, cp: transfer('cp'), mv: transfer('mv'), grep: grep(), egrep: grep('-E'), fgrep: grep('-F') },
  ...{ gzip: gzip(), gunzip: gzip('-d'), zcat: gzip('-dc'), sqlite3: inPython('sqlite_shell.py') },
  ...{ iconv: inPython('iconv.py'), tar: inPython('tar.py'), zip: inPython('zip.py'), unzip: inPython('zip.py') },
}
