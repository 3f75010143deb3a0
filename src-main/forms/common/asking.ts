import { InputError } from '../../contract/errors.ts'
import { anyWord, plainOf } from '../../documents/common/plain-words.ts'

const MAX_FIELDS = 100
const MAX_LENGTH = 200

export const PRESETS = new Map([
  ['invoice', 'Supplier, Invoice number, Date, Due date, Subtotal, Tax, Total, Line items'],
  ['receipt', 'Shop, Date, Tax, Total'],
])

const LINE_ITEMS = anyWord(
  '^((line_)?items|(rechnungs)?positionen|lignes|articles|lineas|righe|linhas|itens|(factuur)?regels)$',
)

/** This asks for the document's lists, and is no field. */
export const asksForLineItems = (words: string) => LINE_ITEMS.test(plainOf(words))

/** The fields that were asked for, as a list or a preset's name. One that is repeated counts once. */
export function parseAsked(given: string | readonly string[]): string[] {
  const typed =
    typeof given === 'string' ? (PRESETS.get(given.trim().toLowerCase()) ?? given).split(/[,;\n，、]/) : given
  const all = typed.map((words) => words.trim().replace(/\s+/g, ' ')).filter((words) => /[\p{L}\p{N}]/u.test(words))
  if (all.length === 0) {
    const hint = `Name them with commas between, as in "Date, Total", or use ${[...PRESETS.keys()].join(' or ')}.`
    throw new InputError('no-fields', 'No field was asked for.', hint)
  }
  if (all.length > MAX_FIELDS || all.some(({ length }) => length > MAX_LENGTH)) {
    const message = `At most ${MAX_FIELDS} fields can be asked for, each in ${MAX_LENGTH} characters or fewer.`
    throw new InputError('too-many-fields', message, 'Ask for fewer, with commas between them.')
  }
  return all.filter((words, index) => all.findIndex((other) => other.toLowerCase() === words.toLowerCase()) === index)
}
