import { access, constants, stat } from 'node:fs/promises'
import { dirname, extname, resolve } from 'node:path'
import type { Batches, StartedBatch } from '../batches/batches.ts'
import type { BatchControls } from '../batches/round.ts'
import { describeCounts, describeTally } from '../common/words.ts'
import type { BatchFormat } from '../contract/batches.ts'
import { BotyardError, InputError, messageOf, toProblem } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import { ifExists } from '../platform/files.ts'
import { BatchProgress } from './batch-progress.ts'
import { interruption, plain, printJson, report, reportProblem, saveResult } from './output.ts'

export interface OutputFlags {
  out?: string
  format?: BatchFormat
  json?: boolean
}

const EXTENSIONS = new Map<string, BatchFormat>([
  ['.md', 'markdown'],
  ['.json', 'json'],
  ['.csv', 'csv'],
])

/** Checks the flags before any work is done, and resolves to the way to deliver the result. */
export async function outputFor({ out, format: named, json }: OutputFlags, engine: Engine) {
  if (out === undefined && json && named && named !== 'json') {
    const hint = 'Give one, or add --out.'
    throw new InputError('bad-request', `--json and --format ${named} both ask for standard output.`, hint)
  }
  const format = named ?? (out === undefined ? 'markdown' : EXTENSIONS.get(extname(out).toLowerCase()))
  if (!format) {
    const hint = 'End it in .md, .json or .csv, or give --format.'
    throw new InputError('bad-request', `The format of ${out} is unclear.`, hint)
  }
  if (out !== undefined) await requireWritable(resolve(out))

  return async (batches: Batches, id: string): Promise<void> => {
    if (json) printJson(await batches.result(id))
    if (json && out === undefined) return
    const text = await batches.export(id, format)
    if (out === undefined) return void process.stdout.write(process.stdout.isTTY ? plain(text) : text)
    await saveResult(engine.workspace.files, out, text).catch((error: unknown) => {
      const hint = `Nothing is lost: botyard batch show ${id} --out FILE`
      throw new BotyardError('export-failed', `${out} could not be saved: ${messageOf(error)}`, hint)
    })
    report(`The result is in ${out}.\n`)
  }
}

async function requireWritable(file: string): Promise<void> {
  const refuse = (why: string) =>
    new InputError('bad-out', `${file} cannot be written: ${why}`, 'Choose another place.')
  await access(`${dirname(file)}/.`, constants.W_OK).catch(() => {
    throw refuse('its folder is missing or read-only.')
  })
  if ((await ifExists(stat(file)))?.isFile() === false) throw refuse('it is not a file.')
}

export async function runBatchInTerminal(
  engine: Engine,
  flags: OutputFlags,
  start: (batches: Batches, controls: BatchControls) => Promise<StartedBatch>,
): Promise<void> {
  const batches = await engine.batches()
  const progress = new BatchProgress(batches)
  const controls = { ...progress.controls, signal: interruption() }
  const begin = async () => ({ deliver: await outputFor(flags, engine), ...(await start(batches, controls)) })
  const { id, finished, deliver } = await begin().catch((error: unknown) => {
    if (flags.json)
      printJson({ version: 1, batchId: null, status: 'failed', error: toProblem(error).message, items: [] })
    throw error
  })
  progress.show(id)
  await finished.finally(() => progress.end())

  const { status, problem, counts, spent } = batches.read(id)
  const { pending } = await batches.tally(id)
  if (problem) reportProblem(problem)
  report(`${describeCounts(counts)}. Used ${describeTally(spent)}.\n`)
  const more =
    status === 'out-of-budget' ? ', with a larger --total-cost, --total-tokens, --total-iterations or --total-time' : ''
  if (counts.waiting > 0) report(`To go on${more}: botyard batch resume ${id}\n`)
  if (counts.failed > 0) report(`To try the failures again: botyard batch retry ${id}\n`)
  if (pending > 0) report(`Changes to review: ${pending}. To apply them all: botyard batch apply ${id}\n`)
  await deliver(batches, id)
  process.exitCode = status === 'done' ? 0 : 1
}
