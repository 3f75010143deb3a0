import { join } from 'node:path'
import { z } from 'zod'
import { changeStateSchema, type ChangeState } from '../contract/changes.ts'
import { BotyardError } from '../contract/errors.ts'
import { AppendLog } from '../platform/append-log.ts'
import { withLock } from '../platform/lock.ts'
import { parseStored, storedJson } from '../platform/stored-format.ts'

const LOCK_PATIENCE_MS = 5 * 60_000

const directionSchema = z.enum(['apply', 'undo'])
export type Direction = z.infer<typeof directionSchema>

export const STATE_AFTER = { apply: 'applied', undo: 'pending' } as const

const lineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('state'), state: changeStateSchema, paths: z.array(z.string()), at: z.number() }),
  z.object({ type: z.literal('begin'), direction: directionSchema, paths: z.array(z.string()) }),
  z.object({ type: z.literal('unlock'), path: z.string(), mode: z.number() }),
  z.object({ type: z.literal('relock'), path: z.string() }),
  z.object({ type: z.literal('no-modes') }),
  z.object({ type: z.literal('end') }),
])
type Line = z.infer<typeof lineSchema>

/** All that happened to a set of changes since it was recorded. Write to it only under the lock, and close it. */
export class Journal {
  /** An apply or undo that has begun and not ended, with the paths whose outcome is not known. */
  unfinished?: { direction: Direction; paths: Set<string> }
  /** Read-only folders that are writable for now, with their real modes. */
  readonly unlocked = new Map<string, number>()
  /** The folder's disk did not keep a mode that it was given. */
  hasNoModes = false
  private readonly states = new Map<string, ChangeState>()

  private constructor(private readonly log: AppendLog) {}

  /** With `until`, the states are those of that moment. */
  static read(store: string, until = Infinity): Journal {
    const journal = new Journal(new AppendLog(join(store, 'journal.jsonl')))
    for (const text of journal.log.lines()) {
      // A crash can cut a line short. What it would have said is then read from the folder.
      const line = lineSchema.safeParse(parseStored('journal', text, journal.log.file)).data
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
    this.log.append(storedJson('journal', line))
    if (line.type === 'begin' || line.type === 'unlock') this.log.sync()
    this.replay(line)
  }

  close(): void {
    try {
      this.log.sync()
    } finally {
      this.log.close()
    }
  }

  private replay(line: Line): void {
    if (line.type === 'begin') this.unfinished = { direction: line.direction, paths: new Set(line.paths) }
    else if (line.type === 'end') this.unfinished = undefined
    else if (line.type === 'no-modes') this.hasNoModes = true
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

export function withStoreLocked<Value>(store: string, work: () => Promise<Value>): Promise<Value> {
  const locks = join(store, 'locks')
  const hint = `Try again when it has finished. If no other Botyard is running, delete ${locks}.`
  const busy = new BotyardError('changes-busy', 'Another process is working on the changes of this run.', hint)
  return withLock(locks, LOCK_PATIENCE_MS, busy, work)
}
