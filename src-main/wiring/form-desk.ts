import { join } from 'node:path'
import { toProblem, type Problem } from '../contract/errors.ts'
import type { ExportFormat, Field, FormResult, ModelDownload, WhatIsSent } from '../contract/forms.ts'
import type { Engine } from '../engine.ts'
import { exportFiles, exportResults } from '../forms/export/export.ts'
import { outputNames } from '../forms/export/output-names.ts'
import { refuseUnreadKinds } from '../forms/file-kinds.ts'
import { findInputs } from '../forms/find-inputs.ts'
import { Languages } from '../documents/ocr/languages.ts'
import { findModels, NOT_DOWNLOADED, OcrModels } from '../documents/ocr/models.ts'
import type { ModelFiles } from '../documents/ocr/pp-ocr.ts'
import { runtimeKind, type RuntimeKind } from '../documents/ocr/runtime.ts'
import { FormReader, type ReadOptions } from '../forms/reader.ts'
import type { Refiner } from '../forms/refine/refine.ts'
import { unlessAborted } from '../platform/unless-aborted.ts'
import { FormTemplates } from '../workspace/form-templates.ts'
import type { UserFiles } from '../workspace/user-files.ts'

const VISION_PATIENCE_MS = 3000

/** Begins the warning of every result that was read without the OCR models. */
export const NO_HANDWRITING = 'Handwriting will not be read, and print less well.'

export interface DeskReadOptions extends Omit<ReadOptions, 'languageFiles' | 'models'> {
  /** `provider/name` of a model that refines what was read. */
  model?: string
}

/** Wires the form reader to the workspace and the models. It is loaded on first use. */
export class FormDesk {
  readonly reader = new FormReader()
  readonly files: UserFiles
  readonly templates: FormTemplates
  readonly languages: Languages
  readonly models: OcrModels
  readonly findInputs = findInputs
  readonly outputNames = outputNames
  readonly exportFiles = exportFiles
  private readonly closing = new AbortController()

  constructor(readonly engine: Engine) {
    const { workspace } = engine
    const source = async (key: 'languages_url' | 'models_url', override?: string) => {
      const { forms, network } = await workspace.config()
      return { url: override || forms[key], caFile: network.ca_file }
    }
    this.files = workspace.files
    this.templates = new FormTemplates(join(workspace.home, 'form-templates'), workspace.files)
    this.languages = new Languages(join(workspace.home, 'ocr-languages'), () => source('languages_url'))
    this.models = new OcrModels(() => source('models_url', process.env.BOTYARD_OCR_MODELS_URL), this.closing.signal)
    this.models.onProgress = progressOnStandardError()
  }

  async read(file: string, { model, ...options }: DeskReadOptions = {}): Promise<FormResult> {
    const { template, signal } = options
    await refuseUnreadKinds(file)
    const { warning, ...ocr } = await this.prepareOcr(signal)
    const read = await this.reader.read(file, { ...options, ...ocr })
    if (warning) read.warnings = [warning, ...(read.warnings ?? [])]
    const result = template ? { ...read, template: template.source } : read
    return model ? this.refine(file, result, model, signal) : result
  }

  /** Reads what is in a field's box, on a page of `result`. */
  async readBox(file: string, result: FormResult, field: Field): Promise<Field | undefined> {
    const lie = result.pages[field.page - 1]
    return lie && this.reader.readBox(file, field, lie, await this.prepareOcr())
  }

  /** Downloads nothing. */
  async ocrState(): Promise<{ models: ModelFiles | { problem: Problem }; runtime: RuntimeKind }> {
    const models = await findModels().then(
      (found) => found ?? { problem: withoutHandwriting(NOT_DOWNLOADED) },
      (error: unknown) => ({ problem: withoutHandwriting(toProblem(error)) }),
    )
    return { models, runtime: await runtimeKind() }
  }

  /** Rejects when the model is not set up. A call that fails leaves the fields as they are, with a warning. */
  async refine(file: string, result: FormResult, model: string, signal?: AbortSignal): Promise<FormResult> {
    const { chosen, mayShowPages } = await this.choose(model)
    const refiner: Refiner = {
      model: await chosen.load(),
      picture: mayShowPages ? (page) => this.reader.picture(file, page) : undefined,
      signal: AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]),
    }
    return (await import('../forms/refine/refine.ts')).refineResult(result, refiner)
  }

  /** Sends nothing of any form. Pictures count as sent unless it is known that they will not be. */
  async whatIsSent(model: string): Promise<WhatIsSent> {
    const { chosen, mayShowPages } = await this.choose(model)
    const { host, local } = await this.engine.providers.destination(model)
    const sees = async () => (await chosen.load()).seesPictures?.(AbortSignal.timeout(VISION_PATIENCE_MS))
    return {
      // A local Ollama may only pass the request on.
      endpoint: new URL(chosen.endpoint).host === host ? chosen.endpoint : `https://${host}`,
      isLocal: local,
      sendsPictures: mayShowPages && (await sees().catch(() => undefined)) !== false,
    }
  }

  export(results: readonly FormResult[], format: ExportFormat): Promise<Uint8Array> {
    return exportResults(results, format)
  }

  close(): Promise<void> {
    this.closing.abort()
    return this.reader.close()
  }

  /** Without the models, a read goes on with Tesseract. */
  private async prepareOcr(stop?: AbortSignal) {
    const signal = AbortSignal.any([this.closing.signal, ...(stop ? [stop] : [])])
    let warning: string | undefined
    const models = await unlessAborted(this.models.get(), signal).catch((error: unknown) => {
      signal.throwIfAborted()
      const { message, hint = '' } = withoutHandwriting(toProblem(error))
      warning = `${message} ${hint}`.trim()
      return undefined
    })
    return { models, languageFiles: await this.languages.files(models !== undefined), warning }
  }

  private async choose(model: string) {
    const config = await this.engine.workspace.config()
    const { temperature, max_new_tokens, reasoning_effort } = config.llm
    const chosen = await this.engine.providers.choose(model, config, { temperature, max_new_tokens, reasoning_effort })
    return { chosen, mayShowPages: config.forms.send_pictures }
  }
}

function withoutHandwriting(problem: Problem): Problem {
  return { ...problem, message: `${NO_HANDWRITING} ${problem.message}` }
}

/** For every front but the window, which shows it itself. One line, that grows by tenths. */
function progressOnStandardError(): (download?: ModelDownload) => void {
  let shown: number | undefined
  return (download) => {
    const tenths = download && Math.floor((10 * download.done) / download.total)
    if (tenths === shown) return
    if (!download) process.stderr.write('\n')
    else if (shown === undefined)
      process.stderr.write(`Downloading the OCR models (${Math.round(download.total / 1e6)} MB)…`)
    else process.stderr.write(` ${tenths}0%`)
    shown = tenths
  }
}
