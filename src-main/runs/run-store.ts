import { randomBytes } from 'node:crypto'
import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs'
import { mkdir, readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { InputError } from '../contract/errors.ts'
import { VERSIONS } from '../contract/format-versions.ts'
import { runEventSchema, type NewRunEvent, type RunEvent } from '../contract/run-events.ts'
import { emptyRun, isGoing, reduceRun, type RunState } from '../contract/run-state.ts'
import { summarize, type RunSummary } from '../contract/run-summary.ts'
import { AppendLog } from '../platform/append-log.ts'
import { ifExists, namesIn } from '../platform/files.ts'
import { parseStored, recall, remember } from '../platform/stored-format.ts'
import { rename } from '../platform/rename.ts'

export const EVENTS_FILE = 'events.jsonl'
export const TERMINAL_FILE = 'terminal.log'
/** A finished run's row in the history, so that listing reads no logs. It is made again when missing. */
const SUMMARY_FILE = 'summary.json'
const summarySchema = z.object({ summary: z.custom<RunSummary>(Boolean) })

/** A folder that changed more recently than this could change again and keep the same time. */
const COARSEST_FILE_TIME_MS = 2000

/** A batch has such an id too. */
export const RUN_ID = /^\d{8}-\d{6}-[0-9a-f]{6}$/

/** Sorts by time, in UTC. The first three digits of the last part are the milliseconds. */
export function newRunId(): string {
  const digits = new Date().toISOString().replace(/\D/g, '')
  return `${digits.slice(0, 8)}-${digits.slice(8, 14)}-${digits.slice(14)}${randomBytes(2).toString('hex').slice(1)}`
}

/** The runs of a workspace as they are on disk, a folder each. */
export class RunStore {
  private listing?: { changedAt: number; ids: string[] }

  constructor(readonly root: string) {}

  folderOf(id: string): string {
    if (!RUN_ID.test(id)) throw unknownRun(id)
    return join(this.root, id)
  }

  has(id: string): boolean {
    return RUN_ID.test(id) && existsSync(join(this.root, id, EVENTS_FILE))
  }

  /** Synchronous, like the writes of a run in progress, so the two cannot interleave. */
  events(id: string): RunEvent[] {
    if (!this.has(id)) throw unknownRun(id)
    const parse = (line: string) => runEventSchema.safeParse(parseStored('runLog', line, `Run ${id}`)).data ?? []
    return this.logOf(id).lines().flatMap(parse)
  }

  state(id: string): RunState {
    return this.events(id).reduce(reduceRun, emptyRun)
  }

  terminal(id: string): string {
    const file = join(this.folderOf(id), TERMINAL_FILE)
    return existsSync(file) ? readFileSync(file, 'utf8') : ''
  }

  /** Newest first. */
  async ids(): Promise<readonly string[]> {
    const now = Date.now()
    const changedAt = (await ifExists(stat(this.root)))?.ctimeMs
    if (changedAt === undefined) return []
    if (changedAt === this.listing?.changedAt) return this.listing.ids
    const names = await namesIn(this.root)
    const ids = names.filter((name) => RUN_ID.test(name))
    ids.sort().reverse()
    this.listing = now - changedAt > COARSEST_FILE_TIME_MS ? { changedAt, ids } : undefined
    return ids
  }

  /** `undefined` for a run that has no log yet, or none any more. Throws for one that cannot be read. */
  summary(id: string): RunSummary | undefined {
    if (!this.has(id)) return undefined
    const kept = recall('runSummary', join(this.root, id, SUMMARY_FILE), summarySchema)?.summary
    if (kept?.id === id && this.firstVersion(id) <= VERSIONS.runLog) return kept
    const state = this.state(id)
    if (!state.setup) return undefined
    const summary = summarize(id, state)
    if (!isGoing(state.status)) this.keepSummary(summary)
    return summary
  }

  /** A newer Botyard may write a summary that is still understood, beside a log that is not. */
  private firstVersion(id: string): number {
    const file = openSync(join(this.root, id, EVENTS_FILE), 'r')
    try {
      const start = Buffer.alloc(64)
      return Number(/"version":\s*(\d+)/.exec(start.toString('utf8', 0, readSync(file, start)))?.[1] ?? 1)
    } finally {
      closeSync(file)
    }
  }

  keepSummary(summary: RunSummary): void {
    remember('runSummary', join(this.folderOf(summary.id), SUMMARY_FILE), { summary })
  }

  /** The rename makes it go all at once. What a crash leaves of it goes with the next one. */
  async remove(id: string): Promise<void> {
    const bin = join(this.root, '.deleted')
    await mkdir(bin, { recursive: true })
    await rename(this.folderOf(id), join(bin, id))
    for (const name of await readdir(bin)) await rm(join(bin, name), { recursive: true, force: true })
  }

  /** For a run whose process died, at the time of its last event. A log that is closed takes nothing more. */
  append(id: string, added: NewRunEvent): RunEvent | undefined {
    const last = this.events(id).at(-1)
    if (!last || last.type === 'run.finished') return undefined
    const event = { ...added, seq: last.seq + 1, at: last.at }
    this.logOf(id).appendAndClose(JSON.stringify(event))
    return event
  }

  private logOf(id: string): AppendLog {
    return new AppendLog(join(this.folderOf(id), EVENTS_FILE))
  }
}

export function unknownRun(id: string): InputError {
  return new InputError('unknown-run', `There is no run "${id}".`, 'See the runs with "botyard runs list".')
}
