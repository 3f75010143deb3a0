import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { pMapIterable } from 'p-map'
import { counted } from '../common/words.ts'
import { InputError, toProblem } from '../contract/errors.ts'
import { formTypesInWords, type ExportFormat, type FormResult, type LeftOut } from '../contract/forms.ts'
import { parseAsked } from '../forms/common/asking.ts'
import { tallyOf, tallyWords, uncheckedInWords } from '../forms/common/form-checks.ts'
import { contentKeyOf, pagesInWords, twinFinder } from '../forms/common/kinds.ts'
import { findInputs } from '../forms/find-inputs.ts'
import { NO_HANDWRITING, type Forms } from '../forms/forms.ts'
import { openOutput } from './forms-output.ts'
import { interruption, report, reportNotice, reportProblem } from './output.ts'

/** How many results may wait for a slow file before them. */
const MAX_WAITING = 32

export interface ExtractFlags {
  out?: string
  format: ExportFormat
  model?: string
  template?: string[]
  fields?: string
}

/** Resolves to the exit status. */
export async function extractForms(forms: Forms, paths: string[], flags: ExtractFlags): Promise<number> {
  const { out, format, model } = flags
  const { files, notices } = await findInputs(paths)
  if (files.length === 0) {
    const hint = notices.join(' ') || `Botyard reads ${formTypesInWords} files.`
    throw new InputError('no-forms', `There are no forms in ${paths.join(', ')}.`, hint)
  }
  const asked = flags.fields === undefined ? undefined : parseAsked(flags.fields)
  const way = { ...(await forms.templates.choose(flags.template ?? [])), asked, model }
  if (model !== undefined) await announce(forms, model, asked)
  for (const notice of notices) reportNotice('info', notice)
  const isSingle = paths.length === 1 && files[0] === paths[0]
  const output = await openOutput(forms, { files, isSingle, templates: flags.template, format, out })

  const controller = new AbortController()
  const signal = AbortSignal.any([controller.signal, interruption()])
  const sharedNames = repeatsIn(files.map((file) => basename(file)))
  const warn = warner()
  const tally = { done: 0, missing: 0, unchecked: 0 }
  const failures: LeftOut[] = []
  const twinOf = twinFinder<string>()

  async function extract(file: string, index: number): Promise<FormResult[]> {
    signal.throwIfAborted()
    const heading = () => `[${++tally.done}/${files.length}] ${file}`
    try {
      if (!existsSync(file)) {
        tally.missing++
        throw new InputError('missing-file', `There is no file or folder at ${file}.`, 'Check the path.')
      }
      // A signal of its own, since each page in the pool listens to it.
      const own = AbortSignal.any([signal])
      const read = await forms.readDocuments(file, { ...way, signal: own })
      const results = read.map((result) => (sharedNames.has(result.source) ? { ...result, source: file } : result))
      const saved = await output.save?.(results, index, own)
      const isPile = results.length > 1
      if (isPile) report(`${heading()}: ${counted(results.length, 'document')}\n`)
      for (const [place, result] of results.entries()) {
        const where = pagesInWords(result.source_pages ?? [1, 1])
        const start = isPile ? `  ${[where, result.kind].filter(Boolean).join(', ')}` : heading()
        report(`${start}: ${describe(result)}${saved ? ` → ${saved[place]}` : ''}\n`)
        for (const warning of result.warnings ?? []) warn(warning)
        const name = isPile ? `${file}, ${where}` : file
        const twin = twinOf(contentKeyOf(result), name)
        if (twin) reportNotice('warning', `${name} has the same values as ${twin}.`)
        tally.unchecked += tallyOf(result).doubtfulCount
      }
      const blank = results.flatMap(({ blank_pages = [] }) => blank_pages)
      if (blank.length > 0) report(`  Blank pages: ${blank.join(', ')}\n`)
      return results
    } catch (error) {
      signal.throwIfAborted()
      const problem = toProblem(error)
      failures.push({ source: file, reason: problem.message })
      report(`${heading()}: failed\n`)
      reportProblem(problem)
      return []
    }
  }

  const { concurrency } = forms.reader
  try {
    for await (const results of pMapIterable(files, extract, {
      concurrency,
      backpressure: concurrency + MAX_WAITING,
    })) {
      if (results.length > 0) await output.add?.(results)
    }
  } finally {
    controller.abort()
    await output.finish?.([...failures, ...notices.map((reason) => ({ source: '', reason }))])
  }
  if (tally.unchecked > 0 && format !== 'json' && format !== 'schema') report(`${uncheckedInWords(tally.unchecked)}\n`)
  if (failures.length > 0 && files.length > 1) report(`${failures.length} of ${files.length} files failed.\n`)
  return tally.missing > 0 ? 2 : Math.min(1, failures.length)
}

async function announce(forms: Forms, model: string, asked?: string[]): Promise<void> {
  const { endpoint, isLocal, sendsPictures } = await forms.whatIsSent(model)
  const pictures = sendsPictures ? ', and a picture of each page,' : ''
  const what = asked ? 'The texts of documents with a doubtful field' : `The labels and values that are read${pictures}`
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
