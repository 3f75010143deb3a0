// Turns a document's text into exactly the fields that were asked for.
import { claimFieldName } from '../../common/names.ts'
import { WHOLE_PAGE, type Field, type FormResult, type Table } from '../../contract/forms.ts'
import { Frame } from '../../documents/flatten/frame.ts'
import { grown } from '../../documents/geometry.ts'
import { likenessOf } from '../../documents/layout/read-lines.ts'
import { amountReadings, isMoney } from '../../documents/common/amounts.ts'
import { asksForLineItems } from '../common/asking.ts'
import { dateReadings } from '../../documents/common/dates.ts'
import { anyWord, plainOf } from '../../documents/common/plain-words.ts'
import type { Span, TextLine } from '../page-text.ts'
import { candidatesFor, centsOf, type Candidate } from './candidates.ts'
import { conceptOf, CONCEPTS, type Concept } from './concepts.ts'
import { valuesIn } from './values.ts'

/** A value is doubtful when its score is below the first, or within the second of another value's. */
const [WELL_LABELLED, RIVAL] = [0.6, 0.1]
const DOUBTFUL = 60

type Answer = Pick<Field, 'value' | 'confidence' | 'page' | 'box'> & Partial<Field>

/** `pages` holds the text of each page of `read`. */
export function answered(read: FormResult, pages: TextLine[][], asked: string[]): FormResult {
  const { tables, unclaimed, template, kind, ...rest } = read
  const names = new Set<string>()
  const fields = asked
    .filter((words) => !asksForLineItems(words))
    .map((label): Field => {
      const concept = conceptOf(label)
      const name = claimFieldName(label.match(/[\p{L}\p{M}\p{N}]+/gu)?.join('_') ?? 'Field', names)
      const [inText, inFields] = [fromText(concept, pages, read), fromFields(label, read.fields)]
      // The reader knows a blank's whole answer, and the text only one line of it.
      const isKnown = Object.values<Concept>(CONCEPTS).includes(concept) && concept.shape !== 'text'
      const found = isKnown ? (inText ?? inFields) : (inFields ?? inText)
      const empty = { value: '', confidence: 0, page: 1, box: WHOLE_PAGE }
      return { name, expected_data_type: concept.type, expected_length: null, label, ...(found ?? empty) }
    })
  const lists = tables && asked.some(asksForLineItems) && { tables: tables.map(withUsualHeadings) }
  return { ...rest, asked, habits: habitsIn(pages.flat()), fields, ...lists }
}

export function placeOf(span: Span, page: number, { pages }: FormResult): Pick<Field, 'page' | 'box'> {
  const lie = pages[page - 1]
  return { page, box: lie ? new Frame(lie).toField(grown(span, 0.25 * span.line.size)) : WHOLE_PAGE }
}

function fromText(concept: Concept, pages: TextLine[][], read: FormResult): Answer | undefined {
  const [first, ...others] = candidatesFor(concept, pages)
  if (!first) return undefined
  const meaningOf = (value: Candidate) => (concept.shape === 'amount' ? centsOf(value) : likenessOf(value.text))
  const rivals = others.filter((other) => meaningOf(other) !== meaningOf(first))
  const isOnlyOne = rivals.length === 0 && first.score === concept.unlabelled && concept.shape !== 'amount'
  const isSure = isOnlyOne || (first.score >= WELL_LABELLED && first.score - (rivals[0]?.score ?? 0) >= RIVAL)
  const confidence = Math.round(10 * Math.min(first.confidence, isSure ? 100 : DOUBTFUL)) / 10
  return { value: first.text, confidence, ...placeOf(first, first.page, read) }
}

/** The form's own field with that label, or else one whose label starts so. */
function fromFields(words: string, fields: Field[]): Answer | undefined {
  const wordsOf = (text: string) => `${(plainOf(text).match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `
  const same = fields.filter(({ label, name }) => [label, name].some((text) => wordsOf(text) === wordsOf(words)))
  const all = same.length > 0 ? same : fields.filter(({ label }) => wordsOf(label).startsWith(wordsOf(words)))
  const filled = all.filter(({ value }) => value !== '')
  const field = filled[0] ?? same[0]
  if (!field) return undefined
  const { value, page, box, expected_data_type, expected_length } = field
  const isSure = filled.every((other) => other.value === value)
  const confidence = Math.min(field.confidence, isSure ? 100 : DOUBTFUL)
  return { value, confidence, page, box, expected_data_type, expected_length }
}

const HEADINGS: [string, RegExp][] = [
  [
    'Quantity',
    anyWord('^(qty|quantity|menge|anzahl|qte|quantite|cant(idad)?|unid|q_ta|quantita|qt(de?)?|quantidade|aantal)'),
  ],
  [
    'Unit price',
    anyWord('unit_(price|cost) ^(price|rate)$ einzelpreis ^preis unita(ire|rio) ^(prix|precio|prezzo|preco|prijs)$'),
  ],
  [
    'Amount',
    anyWord('^(amount|(line_|sub)?total|gesamt~|betrag|prix_total|montant|importe|importo|totale|valor|bedrag|totaal)'),
  ],
  [
    'Description',
    anyWord(
      'description ^(item|product|details|produkt|artikel)$ bezeichnung beschreibung designation descripcion concepto descrizione descricao omschrijving',
    ),
  ],
]

/** So that the items of all suppliers share their columns. */
function withUsualHeadings(table: Table): Table {
  const columns = [...table.columns]
  for (const [usual, words] of HEADINGS) {
    const index = table.columns.findLastIndex((heading) => words.test(plainOf(heading).trim()))
    if (index >= 0) columns[index] = usual
  }
  return { ...table, columns }
}

const only = <Item>(items: Item[]) => (new Set(items).size === 1 ? items[0] : undefined)
const US_ADDRESS =
  /\b(A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]),? \d{5}\b/

/** By all the dates and amounts on the pages, and failing that by where the document is from. */
function habitsIn(lines: TextLine[]): FormResult['habits'] {
  const texts = (shape: 'date' | 'amount') => lines.flatMap((line) => valuesIn(line, shape)).map(({ text }) => text)
  const ordersOf = (text: string) =>
    dateReadings(text).flatMap(({ order }) => (order && order !== 'year first' ? order : []))
  const orders = texts('date').flatMap((text) => only(ordersOf(text)) ?? [])
  const mark = only(
    texts('amount')
      .filter(isMoney)
      .flatMap((text) => only(amountReadings(text).map(({ mark }) => mark)) ?? []),
  )
  const all = lines.map(({ text }) => text).join('\n')
  const byPlace = only([
    ...(mark === ',' || /[€£₹]|\b(EUR|GBP)\b/.test(all) ? (['day first'] as const) : []),
    ...(all.includes('$') && US_ADDRESS.test(all) ? (['month first'] as const) : []),
  ])
  return { order: orders.length > 0 ? only(orders) : byPlace, mark }
}
