import type { Model } from '../../agent/model.ts'
import { claimFieldName } from '../../common/names.ts'
import { toProblem } from '../../contract/errors.ts'
import { isDoubtful, type Field, type FormResult } from '../../contract/forms.ts'
import { MODEL_WARNING } from '../common/form-checks.ts'
import { completed } from '../common/rules.ts'
import { instructions, parseAnswer, question, type Correction, type Rights } from './question.ts'

/** Keeps a question and its answer within a small model's context. */
const FIELDS_A_QUESTION = 60

export interface Refiner {
  model: Model
  /** Missing when the user sends no pictures. */
  picture?: (page: number) => Promise<Uint8Array>
  signal: AbortSignal
}

/** Rejects only when stopped. Where the model fails, the fields stay as they were and a warning says why. */
export async function refineResult(result: FormResult, refiner: Refiner): Promise<FormResult> {
  const { model, picture, signal } = refiner
  const corrected = new Map<Field, Field>()
  const warnings = new Set(result.warnings?.filter((warning) => !warning.startsWith(MODEL_WARNING)))
  const rights: Rights = { names: result.template === undefined && !result.asked, values: picture !== undefined }

  async function ask(page: number, group: Field[]): Promise<void> {
    const fields = rights.names ? group : group.filter((field) => rights.values && isDoubtful(field))
    if (fields.length === 0) return
    const pictures = rights.values && picture ? [await picture(page)] : undefined
    const { message, cutOff } = await model.reply({
      system: instructions(rights),
      messages: [{ role: 'user', text: question(fields, result.pages[page - 1]?.angle ?? 0), pictures }],
      tools: [],
      signal,
      onDelta() {},
    })
    const corrections = cutOff ? undefined : parseAnswer(message.text, fields.length)
    if (!corrections)
      warnings.add(
        `${MODEL_WARNING}a reply about page ${page} was ${cutOff ? 'cut off' : 'not valid'}, and is not used.`,
      )
    for (const correction of corrections ?? []) {
      const field = fields[correction.id - 1]
      if (field) corrected.set(field, correct(field, correction, rights))
    }
  }

  function goWithoutPictures(): void {
    rights.values = false
    warnings.add(`${MODEL_WARNING}it takes no pictures, so it checked no values.`)
  }

  try {
    if (rights.values && (await model.seesPictures?.(signal)) === false) goWithoutPictures()
    for (const [page, group] of groupsOf(result.fields.filter(({ read_by }) => read_by !== 'user'))) {
      await ask(page, group).catch((error: unknown) => {
        if (!rights.values || toProblem(error).code !== 'model-no-vision') throw error
        goWithoutPictures()
        return ask(page, group)
      })
    }
  } catch (error) {
    signal.throwIfAborted()
    const { message, hint = '' } = toProblem(error)
    warnings.add(`${MODEL_WARNING}it did not finish checking this form. ${message} ${hint}`.trim())
  }

  const { warnings: earlier, ...rest } = result
  const fields = withUniqueNames(result.fields, corrected)
  return completed({ ...rest, fields, ...(warnings.size > 0 && { warnings: [...warnings] }) })
}

function* groupsOf(fields: Field[]): Generator<[page: number, fields: Field[]]> {
  for (const page of new Set(fields.map((field) => field.page))) {
    const onPage = fields.filter((field) => field.page === page)
    while (onPage.length > 0) yield [page, onPage.splice(0, FIELDS_A_QUESTION)]
  }
}

/** A new value keeps the reader's low confidence, so that it still comes up for a person to check. */
function correct(field: Field, { name, type, value }: Correction, rights: Rights): Field {
  const words = rights.names && name?.match(/[\p{L}\p{M}\p{N}]+/gu)
  const takesType = rights.names && type && (type === 'boolean') === (typeof field.value === 'boolean')
  const takesValue = rights.values && isDoubtful(field) && typeof value === typeof field.value && value !== field.value
  return {
    ...field,
    ...(words && { name: words.join('_') }),
    ...(takesType && { expected_data_type: type }),
    ...(takesValue && { value: value ?? '', read_by: 'model' as const }),
  }
}

/** A field that keeps its name has the first claim to it. */
function withUniqueNames(fields: Field[], corrected: Map<Field, Field>): Field[] {
  const pairs = fields.map((field) => ({ was: field.name, field: corrected.get(field) ?? field }))
  const taken = new Set(pairs.flatMap(({ was, field }) => (was === field.name ? was.toLowerCase() : [])))
  return pairs.map(({ was, field }) => {
    return was === field.name ? field : { ...field, name: claimFieldName(field.name, taken) }
  })
}
