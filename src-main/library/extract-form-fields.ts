import type { FormResult } from '../contract/forms.ts'
import { withEngine } from './with-engine.ts'

export interface ExtractOptions {
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
  /** Another copy of the form: its result, the path of that as JSON, or the name of a saved template. */
  template?: FormResult | string
  /** `provider/name` of a model that refines the result. Without one, nothing leaves this computer. */
  model?: string
  signal?: AbortSignal
}

/** Reads one file as `botyard forms extract` does. Rejects with a `BotyardError` when it cannot be read. */
export async function extractFormFields(file: string, options: ExtractOptions = {}): Promise<FormResult> {
  const { home, model, signal } = options
  return withEngine(home, async (engine) => {
    const desk = await engine.forms()
    const template = options.template === undefined ? undefined : await desk.templates.find(options.template)
    return desk.read(file, { template, model, signal })
  })
}
