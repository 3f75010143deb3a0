import { createHash, hash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { lstat, stat } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { Watch } from '../contract/automations.ts'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { FormResult } from '../contract/forms.ts'
import { addSiblings, readingOf } from '../forms/inbox/reading.ts'
import { idFrom } from '../forms/inbox/store.ts'
import { withLock } from '../platform/lock.ts'
import type { FileRun } from './file-bots.ts'
import type { TemplateChoice, Watches } from './watches.ts'

/** A file is taken to be whole once it has not changed for this long. */
export const SETTLE_MS = 4000
/** A scanner makes an empty file long before it has a page to put there. */
export const EMPTY_SETTLE_MS = 120_000

export interface FolderReaderNeeds {
  watches: Watches
  /** A clock that is never set, such as `performance.now`. */
  elapsed: () => number
  read: (file: string, choice: TemplateChoice, signal: AbortSignal) => Promise<FormResult[]>
  /** `file` is from the watched folder. The next is not read until the run has finished. */
  startBot: (watch: Watch, file: string) => Promise<FileRun>
  onFile: (file: string, problem?: Problem) => void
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
    const { watches, startBot, onFile } = this.needs
    const { store, heads } = await watches.documentsOf(watch)
    const choice = await watches.ready(watch)
    const stamps = new Set(heads.map(({ summary, stamp }) => `${stamp} ${summary.path}`))
    const isKnown = (digest?: string) => digest !== undefined && store.knows(idFrom(watch.id, digest))
    const fresh = (await this.settled(watch)).filter(
      ([file, { stamp, digest }]) => !stamps.has(`${stamp} ${join(watch.folder, file)}`) && !isKnown(digest),
    )
    for (const [file, sighting] of fresh) {
      signal.throwIfAborted()
      const latest = await watches.records.get(watch.id)
      if (latest.paused || latest.folder !== watch.folder) return
      const readOne = async () => {
        const [path, { stamp }] = [join(watch.folder, file), sighting]
        // What cannot be opened is left for the reader to explain.
        if (!isEmpty(sighting)) sighting.digest ??= await digestOf(path).catch(() => undefined)
        const digest = sighting.digest ?? hash('sha256', path + stamp)
        if (isKnown(digest) || (await stampOf(path)) !== stamp) return undefined
        const { results: [first, ...others] = [], problem } = await this.read(path, file, choice, signal)
        const id = idFrom(watch.id, digest)
        if (first) await store.keepCopy(id, path)
        if ((await stampOf(path)) !== stamp) return undefined
        // An earlier failure under this name was a copy that stalled, or has been mended.
        await store.dropFailures((head) => head.watch === watch.id && head.summary.path === path)
        // Before the file counts as read, so that a crash cannot leave it without its run.
        const run = first && (await startBot(latest, file))
        const known = { path, stamp, addedAt: Date.now(), watch: watch.id, revision: 1 }
        const document = { ...known, problem: problem ?? run?.problem }
        const way = choice.fit === 'optional' ? { auto: true } : { template: watch.template }
        await addSiblings(store, id, document, others)
        await store.put([
          [id, { ...document, ...(first ? { reading: readingOf(first) } : { job: { ...way, state: 'failed' } }) }],
        ])
        onFile(file, problem)
        return run
      }
      const outcome = await withLock<'taken' | FileRun | undefined>(watches.lockOf(watch), 0, () => 'taken', readOne)
      // Another process is reading this folder.
      if (outcome === 'taken') return
      await outcome?.finished
    }
  }

  private async read(path: string, source: string, choice: TemplateChoice, signal: AbortSignal) {
    try {
      return { results: (await this.needs.read(path, choice, signal)).map((result) => ({ ...result, source })) }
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
