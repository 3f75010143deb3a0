import { setImmediate } from 'node:timers/promises'
import { InputError, toProblem, type Problem, type Unreadable } from '../contract/errors.ts'
import type { Conversation, HistoryFilter, HistoryPage } from '../contract/run-history.ts'
import { isGoing, type RunState } from '../contract/run-state.ts'
import { summarize, type RunSummary } from '../contract/run-summary.ts'
import { rethrowNewer } from '../platform/stored-format.ts'
import { unknownRun, type RunStore } from './run-store.ts'
import type { SavedWork } from './saved-work.ts'

/** A scan gives way to other work this often. */
const SLICE_MS = 5
const TITLE_LENGTH = 200

/** Lists, searches and deletes runs. A scan goes from the newest and reads no further than its caller does. */
export class History {
  private readonly finished = new Map<string, RunSummary>()
  private readonly problems = new Map<string, Problem>()
  private readonly going = new Map<string, RunState>()
  private readonly searchTexts = new WeakMap<RunSummary, string>()
  private readonly paths = new WeakMap<RunSummary, string>()

  constructor(
    private readonly store: RunStore,
    private readonly work: SavedWork,
    private readonly onDelete: (id: string) => void = () => {},
  ) {}

  /** Takes the states of this process's runs, so that their logs need not be read back. */
  take(id: string, state: RunState): void {
    if (isGoing(state.status)) return void this.going.set(id, state)
    this.going.delete(id)
    this.store.keepSummary(summarize(id, state))
  }

  /** The runs of this process that have not ended. */
  get goingHere(): RunSummary[] {
    return [...this.going].map(([id, state]) => summarize(id, state))
  }

  summary(id: string): RunSummary | undefined {
    const state = this.going.get(id)
    const summary = state ? summarize(id, state) : (this.finished.get(id) ?? this.stored(id))
    if (summary && !isGoing(summary.status)) this.finished.set(id, summary)
    return summary
  }

  /** Newest first. */
  async summaries(newerThan?: string): Promise<RunSummary[]> {
    const summaries: RunSummary[] = []
    for await (const summary of this.scan(newerThan)) summaries.push(summary)
    return summaries
  }

  /** The runs that `summaries` leaves out, with the cause. */
  async unreadable(): Promise<Unreadable[]> {
    await this.summaries()
    return [...this.problems].flatMap(([id, problem]) => (this.store.has(id) ? { id, problem } : []))
  }

  async botNames(): Promise<string[]> {
    return [...new Set((await this.summaries()).map(({ botName }) => botName))].sort((a, b) => a.localeCompare(b))
  }

  async search({ text = '', status, botName, changesWaiting }: HistoryFilter, limit: number): Promise<HistoryPage> {
    const words = fold(text).split(/\s+/).filter(Boolean)
    const followed = new Set<string | undefined>()
    const conversations: Conversation[] = []
    for await (const last of this.scan()) {
      followed.add(last.follows)
      if (followed.has(last.id)) continue
      // The items of a batch are listed with it, and here only when searched for.
      if (last.batch && words.length === 0 && !changesWaiting) continue
      if (status && status !== (isGoing(last.status) ? 'going' : last.shortfall ? 'unfinished' : last.status)) continue
      if (botName !== undefined && botName !== last.botName) continue
      const chain = this.chainTo(last)
      if (!(await this.hasAll(chain, words))) continue
      const conversation = await this.describe(last, chain)
      if (changesWaiting && conversation.pending === 0) continue
      if (conversations.length === limit) return { conversations, more: true }
      conversations.push(conversation)
    }
    return { conversations, more: false }
  }

  /** The one that holds this run, to its latest follow-up. */
  async conversation(id: string): Promise<Conversation | undefined> {
    let last = this.store.has(id) ? this.summary(id) : undefined
    if (!last) return undefined
    for (const later of (await this.summaries(id)).reverse()) if (later.follows === last.id) last = later
    return this.describe(last, this.chainTo(last))
  }

  /** This run and those that it follows, oldest first. */
  idsUpTo(id: string): string[] {
    const last = this.store.has(id) ? this.summary(id) : undefined
    return last ? this.chainTo(last).map(({ id }) => id) : [this.require(id)]
  }

  async delete(id: string): Promise<void> {
    this.require(id)
    await this.refuseNewer(id).catch(rethrowNewer)
    // A follow-up needs the changes that it started from until it has recorded its own.
    const needing = (await this.summaries(id)).filter((run) => isGoing(run.status) && this.idsUpTo(run.id).includes(id))
    const going = [this.summary(id), ...needing].find((run) => run && isGoing(run.status))
    if (going) throw new InputError('run-going', `Run ${going.id} is still going.`, 'Wait for it, or stop it.')
    await this.store.remove(id)
    this.finished.delete(id)
    this.onDelete(id)
  }

  /** From this run back, as far as no other follow-up shares the runs. */
  async deleteConversation(lastId: string): Promise<void> {
    for (const id of this.idsUpTo(lastId).reverse()) {
      if (id !== lastId && (await this.summaries(id)).some(({ follows }) => follows === id)) return
      await this.delete(id)
    }
  }

  private stored(id: string): RunSummary | undefined {
    try {
      this.problems.delete(id)
      return this.store.summary(id)
    } catch (error) {
      this.problems.set(id, toProblem(error))
      return undefined
    }
  }

  private async refuseNewer(id: string): Promise<void> {
    this.store.events(id)
    await this.work.tally(id)
  }

  private async *scan(newerThan = ''): AsyncGenerator<RunSummary> {
    const ids = await this.store.ids()
    let sliceStart = performance.now()
    for (const id of ids) {
      if (id <= newerThan) return
      const summary = this.summary(id)
      if (summary) yield summary
      if (performance.now() - sliceStart < SLICE_MS) continue
      await setImmediate()
      sliceStart = performance.now()
    }
  }

  private chainTo(last: RunSummary): RunSummary[] {
    const { follows } = last
    const earlier = follows && this.store.has(follows) && this.summary(follows)
    return earlier ? [...this.chainTo(earlier), last] : [last]
  }

  private async describe(last: RunSummary, chain: RunSummary[]): Promise<Conversation> {
    const { id: lastId, status, shortfall, waiting = false, botName, folder, sandbox, startedAt } = last
    const task = (chain[0] ?? last).task.trim().slice(0, TITLE_LENGTH)
    const runIds = chain.map(({ id }) => id)
    const tally = await this.work.tallyAll(last.access === 'read-only' ? [] : runIds)
    return { runIds, lastId, task, status, shortfall, waiting, botName, folder, sandbox, startedAt, ...tally }
  }

  /** The files that the runs changed are read only when the words are not found without them. */
  private async hasAll(chain: RunSummary[], words: string[]): Promise<boolean> {
    let missing = words.filter((word) => !chain.some((run) => this.searchText(run).includes(word)))
    for (const run of chain.filter(({ status }) => !isGoing(status))) {
      if (missing.length === 0) break
      const paths = this.paths.get(run) ?? fold((await this.work.pathsOf(run.id)).join('\n'))
      this.paths.set(run, paths)
      missing = missing.filter((word) => !paths.includes(word))
    }
    return missing.length === 0
  }

  private searchText(run: RunSummary): string {
    const { id, task, botName, model, folder, ending, named } = run
    const text = this.searchTexts.get(run) ?? fold([id, task, botName, model, folder, ending, named].join('\n'))
    this.searchTexts.set(run, text)
    return text
  }

  private require(id: string): string {
    if (!this.store.has(id)) throw unknownRun(id)
    return id
  }
}

/** Case and accents do not matter to a search. */
function fold(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase()
}
