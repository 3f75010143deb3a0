import { appendFileSync, closeSync, fsyncSync, openSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { changeStateSchema, type ChangeState } from '../contract/changes.ts'
import { ifExists } from '../platform/files.ts'
import { parseStored, storedJson } from '../platform/stored-format.ts'

const directionSchema = z.enum(['apply', 'undo'])
export type Direction = z.infer<typeof directionSchema>

export const STATE_AFTER = { apply: 'applied', undo: 'pending' } as const

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('state'), state: changeStateSchema, paths: z.array(z.string()), at: z.number() }),
  z.object({ type: z.literal('begin'), direction: directionSchema, paths: z.array(z.string()) }),
  z.object({ type: z.literal('unlock'), path: z.string(), mode: z.number() }),
  z.object({ type: z.literal('relock'), path: z.string() }),
  z.object({ type: z.literal('end') }),
])
type Line = z.infer<typeof lineSchema>

/** All that happened to a set of changes since it was recorded. Write to it only under the lock, and close it. */
export class Journal {
  /** An apply or undo that has begun and not ended, with the paths whose outcome is not known. */
  unfinished?: { direction: Direction; paths: Set<string> }
  /** Read-only folders that are writable for now, with their real modes. */
  readonly unlocked = new Map<string, number>()
  private readonly states = new Map<string, ChangeState>()
  private descriptor?: number

  private constructor(private readonly file: string) {}

  /** With `until`, the states are those of that moment. */
  static async read(store: string, until = Infinity): Promise<Journal> {
    const journal = new Journal(join(store, 'journal.jsonl'))
    for (const text of ((await ifExists(readFile(journal.file, 'utf8'))) ?? '').split('\n')) {
      // A crash can cut a line short. What it would have said is then read from the folder.
      const line = text ? lineSchema.safeParse(parseStored('journal', text, journal.file)).data : undefined
      if (line && !(line.type === 'state' && line.at > until)) journal.replay(line)
    }
    return journal
  }

  stateOf(path: string): ChangeState {
    return this.states.get(path) ?? 'pending'
  }

  setState(paths: string[], state: ChangeState): void {
    if (paths.length > 0) this.append({ type: 'state', state, paths, at: Date.now() })
  }

  append(line: Line): void {
    // The first newline closes a line that was cut short.
    const start = this.descriptor === undefined ? '\n' : ''
    this.descriptor ??= openSync(this.file, 'a', 0o600)
    appendFileSync(this.descriptor, `${start}${storedJson('journal', line)}\n`)
    if (line.type === 'begin' || line.type === 'unlock') fsyncSync(this.descriptor)
    this.replay(line)
  }

  close(): void {
    if (this.descriptor === undefined) return
    try {
      fsyncSync(this.descriptor)
    } finally {
      closeSync(this.descriptor)
      this.descriptor = undefined
    }
  }

  private replay(line: Line): void {
    if (line.type === 'begin') this.unfinished = { direction: line.direction, paths: new Set(line.paths) }
    else if (line.type === 'end') this.unfinished = undefined
    else if (line.type === 'unlock') this.unlocked.set(line.path, line.mode)
    else if (line.type === 'relock') this.unlocked.delete(line.path)
    else {
      for (const path of line.paths) {
        this.states.set(path, line.state)
        this.unfinished?.paths.delete(path)
      }
    }
  }
}
