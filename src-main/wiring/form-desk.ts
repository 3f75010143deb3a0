import { join } from 'node:path'
import type { ExportFormat, FormResult, WhatIsSent } from '../contract/forms.ts'
import type { Engine } from '../engine.ts'
import { exportResults } from '../forms/export/export.ts'
import { outputNames } from '../forms/export/output-names.ts'
import { findInputs } from '../forms/find-inputs.ts'
import { Languages } from '../documents/ocr/languages.ts'
import { FormReader, type ReadOptions } from '../forms/reader.ts'
import type { Refiner } from '../forms/refine/refine.ts'
import { FormTemplates } from '../workspace/form-templates.ts'

const VISION_PATIENCE_MS = 3000

export interface DeskReadOptions extends Omit<ReadOptions, 'languageFiles'> {
  /** `provider/name` of a model that refines what was read. */
  model?: string
}

/** Wires the form reader to the workspace and the models. It is loaded on first use. */
export class FormDesk {
  readonly reader = new FormReader()
  readonly templates: FormTemplates
  readonly languages: Languages
  readonly findInputs = findInputs
  readonly outputNames = outputNames
  private readonly closing = new AbortController()

  constructor(readonly engine: Engine) {
    const { workspace } = engine
    const languagesUrl = async () => (await workspace.config()).forms.languages_url
    this.templates = new FormTemplates(join(workspace.home, 'form-templates'), workspace.files)
    this.languages = new Languages(join(workspace.home, 'ocr-languages'), languagesUrl)
  }

  async read(file: string, { model, ...options }: DeskReadOptions = {}): Promise<FormResult> {
    const { template, signal } = options
    const read = await this.reader.read(file, { ...options, languageFiles: await this.languages.files() })
    const result = template ? { ...read, template: template.source } : read
    return model ? this.refine(file, result, model, signal) : result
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

  private async choose(model: string) {
    const config = await this.engine.workspace.config()
    const { temperature, max_new_tokens, reasoning_effort } = config.llm
    const chosen = await this.engine.providers.choose(model, config, { temperature, max_new_tokens, reasoning_effort })
    return { chosen, mayShowPages: config.forms.send_pictures }
  }
}
