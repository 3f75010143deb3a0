import type { FormResult } from '../contract/forms.ts'
import { withEngine } from '../engine.ts'
import { parseAsked } from '../forms/common/asking.ts'
import { withFaultShown } from '../forms/common/rules.ts'
import type { FormReadOptions, Forms } from '../forms/forms.ts'

export interface ExtractOptions {
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
  /** Another copy of the form, or several forms: a result, the path of one as JSON, a saved template's name, or `auto`. */
  template?: FormResult | string | (FormResult | string)[]
  /** Exactly these fields, from any layout: a list, words with commas between, `invoice` or `receipt`. */
  fields?: string | string[]
  /** `provider/name` of a model that refines the result. Without one, nothing leaves this computer. */
  model?: string
  signal?: AbortSignal
}

/** Reads a file as one document. Rejects with a `BotyardError` when it cannot be read. */
export async function extractFormFields(file: string, options: ExtractOptions = {}): Promise<FormResult> {
  const result = await withForms(options, (forms, way) => forms.read(file, way))
  return withFaultsShown(result)
}

/** Reads each of the documents that a file holds, as `botyard forms extract` does. */
export async function extractDocuments(file: string, options: ExtractOptions = {}): Promise<FormResult[]> {
  const results = await withForms(options, (forms, way) => forms.readDocuments(file, way))
  return results.map(withFaultsShown)
}

const withFaultsShown = (result: FormResult) => ({ ...result, fields: result.fields.map(withFaultShown) })

function withForms<Value>(options: ExtractOptions, read: (forms: Forms, way: FormReadOptions) => Promise<Value>) {
  const { home, template = [], fields, model, signal } = options
  return withEngine(home, async (engine) => {
    const forms = await engine.forms()
    const asked = fields === undefined ? undefined : parseAsked(fields)
    return read(forms, { ...(await forms.templates.choose([template].flat())), asked, model, signal })
  })
}
