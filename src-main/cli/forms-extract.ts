import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { pMapIterable } from 'p-map'
import { BotyardError, InputError, toProblem } from '../contract/errors.ts'
import { tallyOf, tallyWords } from '../contract/form-checks.ts'
import { formTypesInWords, type ExportFormat, type FormResult } from '../contract/forms.ts'
import { NO_HANDWRITING, type FormDesk } from '../wiring/form-desk.ts'
import { openOutput } from './forms-output.ts'
import { report, reportProblem } from './output.ts'
import { onInterrupt, reportNotice } from './progress.ts'

/** How many results may wait for a slow file before them. */
const MAX_WAITING = 32

export interface ExtractFlags {
  out?: string
  format: ExportFormat
  model?: string
  template?: string
}

/** Resolves to the exit status. */
export async function extractForms(desk: FormDesk, paths: string[], flags: ExtractFlags): Promise<number> {
  const { out, format, model } = flags
  const { files, notices } = await desk.findInputs(paths)
  if (files.length === 0) {
    const hint = notices.join(' ') || `Botyard reads ${formTypesInWords} files.`
    throw new InputError('no-forms', `There are no forms in ${paths.join(', ')}.`, hint)
  }
  const templateFile = flags.template === undefined ? undefined : await desk.templates.locate(flags.template)
  const template = templateFile === undefined ? undefined : await desk.templates.read(templateFile)
  if (model !== undefined) await announce(desk, model)
  for (const notice of notices) reportNotice('info', notice)
  const isSingle = paths.length === 1 && files[0] === paths[0]
  const output = await openOutput(desk, { files, isSingle, templateFile, format, out })

  const controller = new AbortController()
  const { signal } = controller
  onInterrupt(() => controller.abort(new BotyardError('stopped', 'Stopped')))
  const sharedNames = repeatsIn(files.map((file) => basename(file)))
  const warn = warner()
  const tally = { done: 0, failed: 0, missing: 0 }

  async function extract(file: string, index: number): Promise<FormResult | undefined> {
    signal.throwIfAborted()
    const heading = () => `[${++tally.done}/${files.length}] ${file}`
    try {
      if (!existsSync(file)) {
        tally.missing++
        throw new InputError('missing-file', `There is no file or folder at ${file}.`, 'Check the path.')
      }
      // A signal of its own, since each page in the pool listens to it.
      const read = await desk.read(file, { template, model, signal: AbortSignal.any([signal]) })
      const result = sharedNames.has(read.source) ? { ...read, source: file } : read
      const saved = await output.save?.(result, index)
      report(`${heading()}: ${describe(result)}${saved ? ` → ${saved}` : ''}\n`)
      for (const warning of result.warnings ?? []) warn(warning)
      return result
    } catch (error) {
      signal.throwIfAborted()
      tally.failed++
      report(`${heading()}: failed\n`)
      reportProblem(toProblem(error))
      return undefined
    }
  }

  const { concurrency } = desk.reader
  try {
    for await (const result of pMapIterable(files, extract, { concurrency, backpressure: concurrency + MAX_WAITING })) {
      if (result) await output.add?.(result)
    }
  } finally {
    controller.abort()
    await output.finish?.()
  }
  if (tally.failed > 0 && files.length > 1) report(`${tally.failed} of ${files.length} files failed.\n`)
  return tally.missing > 0 ? 2 : Math.min(1, tally.failed)
}

async function announce(desk: FormDesk, model: string): Promise<void> {
  const { endpoint, isLocal, sendsPictures } = await desk.whatIsSent(model)
  const what = `The labels and values that are read${sendsPictures ? ', and a picture of each page,' : ''}`
  reportNotice('info', `${what} go to ${model} at ${endpoint}, ${isLocal ? 'on' : 'outside'} this computer.`)
}

function describe(result: FormResult): string {
  const { found, checks } = tallyWords(tallyOf(result))
  return checks ? `${found}, ${checks}` : found
}

/** That the OCR models are missing is in every result, and is said once. */
function warner(): (warning: string) => void {
  const said = new Set<string>()
  return (warning) => {
    if (!said.has(warning)) reportNotice('warning', warning)
    if (warning.startsWith(NO_HANDWRITING)) said.add(warning)
  }
}

function repeatsIn(names: string[]): Set<string> {
  return new Set(names.toSorted().filter((name, index, sorted) => name === sorted[index + 1]))
}
