import { join } from 'node:path'
import pMap from 'p-map'
import { toProblem, type Problem } from '../contract/errors.ts'
import { pageInFile, type Field, type FormResult, type ModelDownload, type WhatIsSent } from '../contract/forms.ts'
import { Languages } from '../documents/ocr/languages.ts'
import { findModels, NOT_DOWNLOADED, OcrModels } from '../documents/ocr/models.ts'
import type { ModelFiles } from '../documents/ocr/pp-ocr.ts'
import { runtimeKind, type RuntimeKind } from '../documents/ocr/runtime.ts'
import type { Providers } from '../models/providers.ts'
import { unlessAborted } from '../platform/async.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { refuseUnreadKinds } from './file-kinds.ts'
import { FormReader, type ReadOptions } from './reader.ts'
import type { Refiner } from './refine/refine.ts'
import { FormTemplates } from './templates.ts'

const VISION_PATIENCE_MS = 3000

/** Begins the warning of every result that was read without the OCR models. */
export const NO_HANDWRITING = 'Handwriting will not be read, and print less well.'

export interface FormReadOptions extends Omit<ReadOptions, 'languageFiles' | 'models' | 'askModel'> {
  /** `provider/name` of a model that refines what was read. */
  model?: string
}

/** Reads forms with the workspace's templates, languages and models. */
export class Forms {
  readonly reader = new FormReader()
  readonly templates: FormTemplates
  readonly languages: Languages
  readonly models: OcrModels
  private readonly closing = new AbortController()

  constructor(
    readonly workspace: Workspace,
    private readonly providers: Providers,
  ) {
    const source = async (key: 'languages_url' | 'models_url', override?: string) => {
      const { forms, network } = await workspace.config()
      return { url: override || forms[key], caFile: network.ca_file }
    }
    this.templates = new FormTemplates(join(workspace.home, 'form-templates'), workspace.files)
    this.languages = new Languages(join(workspace.home, 'ocr-languages'), () => source('languages_url'))
    this.models = new OcrModels(() => source('models_url', process.env.BOTYARD_OCR_MODELS_URL), this.closing.signal)
    this.models.onProgress = progressOnStandardError()
  }

  /** Reads a file as one document. */
  async read(file: string, options: FormReadOptions = {}): Promise<FormResult> {
    const { reading, finish } = await this.prepare(file, options)
    return finish(await this.reader.read(file, reading))
  }

  /** Reads each of the documents that a file holds. */
  async readDocuments(file: string, options: FormReadOptions = {}): Promise<FormResult[]> {
    const { reading, finish } = await this.prepare(file, options)
    return pMap(await this.reader.readDocuments(file, reading), finish, { concurrency: 1 })
  }

  /** The pages of `result` as a PDF with fields that hold its values. */
  async fillablePdf(file: string, result: FormResult, signal?: AbortSignal): Promise<Uint8Array> {
    return this.reader.fillable(file, result, { ...(await this.prepareOcr(signal)), signal })
  }

  /** Reads what is in a field's box, on a page of `result`. */
  async readBox(file: string, result: FormResult, field: Field): Promise<Field | undefined> {
    const lie = result.pages[field.page - 1]
    if (!lie) return undefined
    const read = await this.reader.readBox(
      file,
      { ...field, page: pageInFile(result, field.page) },
      lie,
      await this.prepareOcr(),
    )
    return { ...read, page: field.page }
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
      picture: mayShowPages ? (page) => this.reader.picture(file, pageInFile(result, page)) : undefined,
      signal: this.orClosing(signal),
    }
    return (await import('./refine/refine.ts')).refineResult(result, refiner)
  }

  /** Sends nothing of any form. Pictures count as sent unless it is known that they will not be. */
  async whatIsSent(model: string): Promise<WhatIsSent> {
    const { chosen, mayShowPages } = await this.choose(model)
    const { host, local } = await this.providers.destination(model)
    const sees = async () => (await chosen.load()).seesPictures?.(AbortSignal.timeout(VISION_PATIENCE_MS))
    return {
      // A local Ollama may only pass the request on.
      endpoint: new URL(chosen.endpoint).host === host ? chosen.endpoint : `https://${host}`,
      isLocal: local,
      sendsPictures: mayShowPages && (await sees().catch(() => undefined)) !== false,
    }
  }

  close(): Promise<void> {
    this.closing.abort()
    return this.reader.close()
  }

  private orClosing(signal?: AbortSignal): AbortSignal {
    return AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])])
  }

  private async prepare(file: string, { model, ...options }: FormReadOptions) {
    const { asked, signal } = options
    await refuseUnreadKinds(file)
    const { warning, ...ocr } = await this.prepareOcr(signal)
    const reading: ReadOptions = { ...options, ...ocr }
    if (model && asked) {
      const [{ askModel }, { chosen }] = await Promise.all([import('./asked/ask-model.ts'), this.choose(model)])
      reading.askModel = async (result, text) => askModel(result, text, await chosen.load(), this.orClosing(signal))
    }
    const finish = async (read: FormResult) => {
      const warned = warning ? { ...read, warnings: [warning, ...(read.warnings ?? [])] } : read
      return model && !asked ? this.refine(file, warned, model, signal) : warned
    }
    return { reading, finish }
  }

  /** Without the models, a read goes on with Tesseract. */
  async prepareOcr(stop?: AbortSignal) {
    const signal = this.orClosing(stop)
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
    const config = await this.workspace.config()
    const chosen = await this.providers.choose(model, config, config.llm)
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
