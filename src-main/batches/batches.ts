import { join } from 'node:path'
import { checked } from '../common/schema-check.ts'
import {
  batchChoicesSchema,
  batchLimitsSchema,
  type Batch,
  type BatchChoices,
  type BatchFormat,
  type BatchLimits,
  type BatchResult,
  type BatchSummary,
} from '../contract/batches.ts'
import type { ApplyReport } from '../contract/changes.ts'
import type { AskConsent } from '../contract/consent.ts'
import { InputError, messageOf, orUndefined, toProblem, type Unreadable } from '../contract/errors.ts'
import type { ChangeTally } from '../contract/run-history.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { deferred, onAbort } from '../platform/async.ts'
import { planRun } from '../runs/plan.ts'
import { withOverrides } from '../runs/requests.ts'
import { newRunId } from '../runs/run-store.ts'
import type { Runs } from '../runs/runs.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { listItems } from './items.ts'
import { Round, type BatchControls } from './round.ts'
import { BatchStore, type StoredBatch } from './store.ts'
import { pathIn, resultOf, viewOf } from './view.ts'

export interface StartedBatch {
  id: string
  /** Resolves when its last sandbox is gone. Rejects only when the batch cannot be saved. */
  finished: Promise<void>
}

/** A run for each file or subfolder, on one budget. */
export class Batches {
  private readonly store: BatchStore
  private readonly rounds = new Map<Round, StartedBatch>()
  private isClosed = false

  constructor(
    private readonly workspace: Workspace,
    private readonly runs: Runs,
  ) {
    this.store = new BatchStore(join(workspace.home, 'batches'))
  }

  /** `given` applies to each item. Rejects, with nothing stored, when a run of the first would. */
  async start(given: RunRequest, choices: BatchChoices, controls: BatchControls = {}): Promise<StartedBatch> {
    const { each, match, concurrency, budget } = checked(batchChoicesSchema, choices)
    const { allowBroadFolder, ...wanted } = given
    const { request, settings } = await planRun(this.workspace, wanted)
    const { name: botName, folder, model, model_provider, access, network } = settings
    if (!folder) throw new InputError('no-folder', 'A batch needs a folder.', 'Choose the one that holds its items.')
    const items = await listItems(folder, { each, match })
    // A default that changes later must not give the remaining items another model or more rights.
    const pinned = withOverrides(request, { model, model_provider, access, network })
    const setup = { request: pinned, each, folder, botName, model: model ?? '', access, network, createdAt: Date.now() }
    const batch = await this.store.create(newRunId(), { setup, limits: { concurrency, budget }, items })
    return this.work(batch, 'waiting', {}, { ...controls, allowBroadFolder }).catch(async (error: unknown) => {
      await this.store.remove(batch)
      throw error
    })
  }

  /** Runs the items that are waiting, or tries those that failed afresh. */
  async continue(id: string, action: 'resume' | 'retry', limits: BatchLimits = {}, controls: BatchControls = {}) {
    const batch = this.store.open(id)
    // Also fetches what a dropped connection left on a host, without which its item cannot go on.
    await this.runs.recover()
    return this.work(batch, action === 'resume' ? 'waiting' : 'failed', checked(batchLimitsSchema, limits), controls)
  }

  stop(id: string): void {
    for (const [round, started] of this.rounds) if (started.id === id) round.stop()
  }

  async close(): Promise<void> {
    this.isClosed = true
    for (const round of this.rounds.keys()) round.stop()
    await Promise.allSettled([...this.rounds.values()].map(({ finished }) => finished))
  }

  read(id: string): Batch {
    return viewOf(this.store.open(id), this.runs)
  }

  /** Newest first. Those that cannot be read are in `unreadable`. */
  async list(): Promise<BatchSummary[]> {
    const batches = (await this.store.ids()).flatMap((id) => orUndefined(() => this.read(id)) ?? [])
    return batches.map(({ items, ...summary }) => summary)
  }

  async unreadable(): Promise<Unreadable[]> {
    return (await this.store.ids()).flatMap((id) => {
      try {
        this.store.open(id).progress()
        return []
      } catch (error) {
        // One that is being made or deleted is no batch.
        return toProblem(error).code === 'unknown-batch' ? [] : { id, problem: toProblem(error) }
      }
    })
  }

  async result(id: string): Promise<BatchResult> {
    return resultOf(this.read(id), this.runs)
  }

  async export(id: string, format: BatchFormat): Promise<string> {
    return (await import('./formats.ts')).formatResult(await this.result(id), format)
  }

  /** The changes of the items that are done, or with `all`, of every run that the batch has had. */
  async tally(id: string, scope: 'done' | 'all' = 'done'): Promise<ChangeTally> {
    const runIds =
      scope === 'all' ? this.store.open(id).progress().runIds : doneIn(this.read(id)).map(({ runId }) => runId)
    return this.runs.work.tallyAll(runIds)
  }

  /** Only for the items that are done: half of a failed item's work is for its own review. */
  async review(id: string, action: 'apply' | 'undo'): Promise<ApplyReport> {
    const { runs } = this
    const batch = this.read(id)
    const reports: ApplyReport[] = []
    for (const { name, runId } of doneIn(batch).filter(({ runId }) => runs.has(runId))) {
      const inBatch = (path: string) => pathIn(batch, name, path)
      reports.push(
        await runs.results.reviewAll(runId, action).then(
          ({ done, skipped }) => ({
            done: done.map(inBatch),
            skipped: skipped.map(({ path, reason }) => ({ path: inBatch(path), reason })),
          }),
          (error: unknown) => ({ done: [], skipped: [{ path: name, reason: messageOf(error) }] }),
        ),
      )
    }
    return { done: reports.flatMap(({ done }) => done), skipped: reports.flatMap(({ skipped }) => skipped) }
  }

  /** With its runs, and their stored changes and outputs. */
  async delete(id: string): Promise<void> {
    const { runs } = this
    const batch = this.store.open(id)
    if (await runs.anyOwnerDied()) await runs.recover()
    await batch.exclusively(async () => {
      for (const runId of batch.progress().runIds.toReversed()) if (runs.has(runId)) await runs.history.delete(runId)
      await this.store.remove(batch)
    })
  }

  /** Resolves once the first run has been accepted. */
  private async work(batch: StoredBatch, wanted: 'waiting' | 'failed', limits: BatchLimits, controls: BatchControls) {
    const { id } = batch
    const begun = deferred()
    const ask = controls.ask && askingOnce(controls.ask)
    const round = new Round(batch, this.runs, { ...controls, ask }, begun.resolve)
    if (this.isClosed) round.stop()
    const stopListening = onAbort(controls.signal, () => round.stop())
    const finished = batch
      .exclusively(() => round.work(wanted, limits))
      .finally(() => {
        stopListening()
        this.rounds.delete(round)
      })
    this.rounds.set(round, { id, finished })
    await Promise.race([begun.promise, finished])
    return { id, finished }
  }
}

function doneIn({ items }: Batch): { name: string; runId: string }[] {
  return items.flatMap(({ name, status, runId }) => (status === 'done' && runId ? { name, runId } : []))
}

function askingOnce(ask: AskConsent): AskConsent {
  const answers = new Map<string, ReturnType<AskConsent>>()
  return (consent) => {
    const question = JSON.stringify(consent)
    const answer = answers.get(question) ?? ask(consent)
    answers.set(question, answer)
    return answer
  }
}
