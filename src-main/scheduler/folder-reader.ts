import { createHash, hash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { lstat, stat } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { Watch } from '../contract/automations.ts'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { FormResult } from '../contract/forms.ts'
import { tryLocked } from '../platform/lock.ts'
import type { Row } from './table.ts'
import type { Watches } from './watches.ts'

/** A file is taken to be whole once it has not changed for this long. */
export const SETTLE_MS = 4000
/** A scanner makes an empty file long before it has a page to put there. */
export const EMPTY_SETTLE_MS = 120_000

export interface FolderReaderNeeds {
  watches: Watches
  /** A clock that is never set, such as `performance.now`. */
  elapsed: () => number
  read: (file: string, template: FormResult, signal: AbortSignal) => Promise<FormResult>
  onRow: (row: Omit<Row, 'version'>) => void
  onNotice: (notice: string) => void
  onProblem: (problem: Problem) => void
}

interface Sighting {
  stamp: string
  since: number
  digest?: string
}

/** Reads what is new in the watched folders. It looks rather than listens, since a network share sends no events. */
export class FolderReader {
  private readonly sightings = new Map<string, Map<string, Sighting>>()
  private readonly noticed = new Map<string, string[]>()

  constructor(private readonly needs: FolderReaderNeeds) {}

  async scan(signal: AbortSignal): Promise<void> {
    const { watches, onProblem } = this.needs
    const { items, broken } = await watches.records.list()
    for (const { problem } of broken) onProblem(problem)
    for (const watch of items.filter(({ paused }) => !paused)) {
      await this.scanOne(watch, signal).catch((error: unknown) => {
        const problem = toProblem(error)
        if (!signal.aborted && problem.code !== 'unknown-automation') onProblem(problem)
      })
    }
  }

  private async scanOne(watch: Watch, signal: AbortSignal): Promise<void> {
    const { watches, onRow } = this.needs
    const template = await watches.ready(watch)
    const table = watches.tableOf(watch)
    const rows = await table.rows()
    const stamps = new Set(rows.map(({ file, stamp }) => `${stamp} ${file}`))
    const digests = new Set<string | undefined>(rows.map(({ digest }) => digest))
    const fresh = (await this.settled(watch)).filter(
      ([file, { stamp, digest }]) => !stamps.has(`${stamp} ${file}`) && !digests.has(digest),
    )
    for (const [file, sighting] of fresh) {
      signal.throwIfAborted()
      const latest = await watches.records.get(watch.id)
      if (latest.paused || latest.folder !== watch.folder) return
      const done = await tryLocked(join(table.folder, '.locks'), 0, async () => {
        const path = join(watch.folder, file)
        // What cannot be opened is left for the reader to explain.
        if (!isEmpty(sighting)) sighting.digest ??= await digestOf(path).catch(() => undefined)
        const digest = sighting.digest ?? hash('sha256', path + sighting.stamp)
        if (table.has(digest) || (await stampOf(path)) !== sighting.stamp) return
        const outcome = await this.read(path, file, template, signal)
        if ((await stampOf(path)) !== sighting.stamp) return
        // An earlier failure under this name was a copy that stalled, or has been mended.
        await table.forgetFailures((row) => row.file === file)
        const row = { digest, file, stamp: sighting.stamp, at: Date.now(), ...outcome }
        await table.add(row)
        onRow(row)
      })
      // Another process is reading this folder.
      if (!done) return
    }
  }

  private async read(path: string, source: string, template: FormResult, signal: AbortSignal) {
    try {
      return { result: { ...(await this.needs.read(path, template, signal)), source } }
    } catch (error) {
      const problem = toProblem(error)
      // Neither is the file's fault.
      if (signal.aborted || problem.code === 'reader-broken') throw error
      return { problem }
    }
  }

  private async settled({ id, folder }: Watch): Promise<[string, Sighting][]> {
    const { watches, elapsed, onNotice } = this.needs
    const { files, notices } = await watches.search({ folder })
    for (const notice of notices) if (!this.noticed.get(id)?.includes(notice)) onNotice(notice)
    this.noticed.set(id, notices)
    const [before, now] = [this.sightings.get(id), new Map<string, Sighting>()]
    const settled: [string, Sighting][] = []
    for (const path of files) {
      const [file, stamp] = [relative(folder, path), await stampOf(path)]
      if (!stamp) continue
      const earlier = before?.get(file)
      const sighting = earlier?.stamp === stamp ? earlier : { stamp, since: elapsed() }
      now.set(file, sighting)
      const wait = isEmpty(sighting) ? EMPTY_SETTLE_MS : SETTLE_MS
      if (sighting === earlier && elapsed() - sighting.since >= wait) settled.push([file, sighting])
    }
    this.sightings.set(id, now)
    return settled
  }
}

/** Nothing for a file that has gone. A link that leads nowhere has one, so that it is listed as a failure. */
async function stampOf(path: string): Promise<string | undefined> {
  const info = await stat(path)
    .catch(() => lstat(path))
    .catch(() => undefined)
  return info && `${info.size}@${info.mtimeMs}`
}

const isEmpty = ({ stamp }: Sighting) => stamp.startsWith('0@')

async function digestOf(path: string): Promise<string> {
  const whole = createHash('sha256')
  for await (const piece of createReadStream(path)) whole.update(piece as Buffer)
  return whole.digest('hex')
}
