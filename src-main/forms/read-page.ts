import type { Field, FormPage, Unclaimed } from '../contract/forms.ts'
import type { FlatPage } from '../documents/flatten/flatten.ts'
import { around, grown, holdsMiddle, near, TEXT } from '../documents/geometry.ts'
import type { Layout } from '../documents/layout/layout.ts'
import type { Ocr } from '../documents/ocr/ocr.ts'
import { isLegible, textOf } from '../documents/text.ts'
import { confidenceIn } from './confidence.ts'
import type { Blank } from './fields/blank.ts'
import { examplesAmong } from './fields/instructions.ts'
import { Labeller } from './fields/labels.ts'
import { readValue, type Value } from './fields/values.ts'
import { dataTypeOf, tidyLabel } from './fields/wording.ts'
import type { Stray } from './loose.ts'
import { mergeFinds } from './merge.ts'
import { textLineOf, type TextLine } from './page-text.ts'
import { isBare, wordingOf, type Cues } from './split/cues.ts'
import { readTable, type PageTable } from './tables/read-table.ts'
import { recordPrint, writtenMarks } from './template/print.ts'

const LONGEST_TOOLTIP = 80

/** Names are not yet unique, and hold the text to make one from. */
export type PageField = Omit<Field, 'page'>

export interface PageReading {
  page: FormPage
  fields: PageField[]
  tables?: PageTable[]
  unclaimed?: Omit<Unclaimed, 'page'>[]
  /** Which of the templates' pages it is, if any. */
  matches?: number
  isBlank?: boolean
  cues?: Cues
  /** Only when it was asked for. */
  text?: TextLine[]
}

export async function readLayout(page: FlatPage, layout: Layout, ocr: Ocr): Promise<PageReading> {
  const merged = mergeFinds(page, layout)
  const source = { shapes: layout, characters: page.characters, ocr }
  const tables: PageTable[] = []
  for (const table of merged.tables) tables.push(await readTable(source, page.frame, table))

  const labeller = new Labeller(layout, merged.blanks)
  const found = merged.blanks.map((blank) => ({ blank, printed: labeller.labelOf(blank) }))
  const examples = examplesAmong(layout, found)
  const labelled = found.filter(({ blank }) => !examples.includes(blank))
  // An answer that is set like the print looks like an example, so the user decides.
  const unsure = examples.map(({ written }) => written).filter(({ length }) => length > 0)
  const strays = [...merged.strays, ...unsure.map((lines) => ({ ...around(lines), text: textOf(lines) }))]
  const blanks = labelled.map(({ blank }) => blank)
  const fields: PageField[] = []
  for (const { blank, printed } of labelled) {
    const { widget } = blank
    // A tooltip is written for that very field, but may be a whole paragraph.
    const label =
      widget?.tooltip && (widget.tooltip.length <= LONGEST_TOOLTIP || !printed) ? tidyLabel(widget.tooltip) : printed
    const read = statedIn(page, blank) ?? (await readValue(source, blank))
    const { value } = read
    const type = widget?.type ?? (typeof value === 'boolean' ? 'boolean' : dataTypeOf(label, value))
    fields.push({
      name: label || (widget?.name ?? ''),
      value,
      confidence: confidenceIn(layout, { blank, read, label, type }, merged.strays),
      expected_data_type: type,
      expected_length:
        widget?.maxLength ?? blank.cells ?? (blank.kind === 'placeholder' && /\b(19|20)$/.test(label) ? 2 : null),
      label,
      box: page.frame.toField(around([blank, ...blank.written.map((line) => grown(line, 0.3 * line.size))])),
    })
  }
  const cells = merged.tables.flatMap(({ rows }) => rows.flat())
  const print = recordPrint(layout, blanks, writtenMarks(page, layout, blanks, [...cells, ...strays]))
  const text = layout.lines.map(textLineOf)
  return {
    page: { ...page.lie, landmarks: [], print, wording: wordingOf(text) },
    fields,
    tables,
    unclaimed: unclaimedOf(page, strays),
    isBlank: fields.length + tables.length === 0 && !layout.lines.some(isLegible) && isBare(layout.ink),
    text,
  }
}

export const unclaimedOf = ({ frame }: FlatPage, strays: Stray[]) =>
  strays.map(({ text, ...box }) => ({ text, box: frame.toField(grown(box, 0.2 * TEXT)) }))

/** What the PDF itself says. An empty widget that has been written over says nothing. */
function statedIn({ annotations }: FlatPage, { widget, written }: Blank): Value | undefined {
  if (written.length === 0)
    return widget && { value: widget.value, confidence: widget.confidence ?? 100, isStated: true }
  const comments = annotations.filter((box) => written.some((line) => line.isComment && holdsMiddle(box, line)))
  const text = comments.map((comment) => comment.text).join('\n')
  // One comment may hold several answers, and then each is read from the page.
  const isWhole =
    written.every(({ isComment }) => isComment) && near(textOf(written).length, text.length, 0.2 * text.length + 1)
  return isWhole ? { value: text, confidence: 100, isStated: true } : undefined
}
