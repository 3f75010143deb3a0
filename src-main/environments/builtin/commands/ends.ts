import type { Command } from 'just-bash'
import type { FileTree, Found } from '../file-tree.ts'
import { MAX_DATA_BYTES } from '../protocol.ts'
import { asOutput, failed, ifPossible, mend, pathOf } from './command.ts'

const FIRST_WINDOW = 64 * 1024
const COUNT = /^(?:-(?:n ?|(c) ?)?(\d+))?$/

/** `head` and `tail` that read only the end they need of a large file. Every other use goes to just-bash's. */
export function endCommands(tree: FileTree): Command[] {
  return (['head', 'tail'] as const).map((end) =>
    mend(end, async (args, original, context) => {
      const path = pathOf(context, args.at(-1) ?? '')
      const match = COUNT.exec(args.slice(0, -1).join(' '))
      const stats = match && (await ifPossible(context.fs.stat(path)))
      if (!match || !stats?.isFile || stats.size <= MAX_DATA_BYTES / 32) return original(args)

      const part = readEnd(tree.find(path, 'follow'), end, Number(match[2] ?? 10), match[1] ? 'bytes' : 'lines')
      if (part === undefined)
        return failed(`${end}: that is more than can be read at once: ask for fewer bytes with -c\n`)
      return { ...asOutput(part), stderr: '', exitCode: 0 }
    }),
  )
}

function readEnd(file: Found, end: 'head' | 'tail', count: number, unit: 'bytes' | 'lines'): Buffer | undefined {
  const { size } = file.stats
  for (let wanted = unit === 'bytes' ? count : FIRST_WINDOW; Math.min(wanted, size) <= MAX_DATA_BYTES; wanted *= 8) {
    const length = Math.min(wanted, size)
    const window = file.volume.read(file, end === 'head' ? 0 : size - length, length)
    if (unit === 'bytes') return window
    const lines = end === 'head' ? firstLines(window, count) : lastLines(window, count)
    if (lines || length === size) return lines ?? window
  }
  return undefined
}

function firstLines(window: Buffer, count: number): Buffer | undefined {
  let end = 0
  for (let line = 0; line < count; line++) {
    end = window.indexOf('\n', end) + 1
    if (end === 0) return undefined
  }
  return window.subarray(0, end)
}

function lastLines(window: Buffer, count: number): Buffer | undefined {
  let start = window.length
  for (let line = 0; line < count; line++) {
    start = start < 2 ? 0 : window.lastIndexOf('\n', start - 2) + 1
    if (start === 0) return undefined
  }
  return window.subarray(start)
}
