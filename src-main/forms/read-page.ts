import type { Field, FormPage } from '../contract/forms.ts'
import type { FlatPage } from '../documents/flatten/flatten.ts'
import { edgesOf, holdsMiddle, sharedArea, type Box } from '../documents/geometry.ts'
import { findLayout, type Layout } from '../documents/layout/layout.ts'
import type { Ocr } from '../documents/ocr/ocr.ts'
import type { Blank } from './fields/blank.ts'
import { findBlanks, inReadingOrder } from './fields/find-blanks.ts'
import { Labeller } from './fields/labels.ts'
import { readValue } from './fields/values.ts'
import { dataTypeOf, tidyLabel } from './fields/wording.ts'
import { findTables } from './tables/find-tables.ts'
import { readTable, type PageTable } from './tables/read-table.ts'
import { landmarksOf } from './template.ts'

/** Names are not yet unique, and hold the text to make one from. */
export type PageField = Omit<Field, 'page'>

export interface PageReading {
  page: FormPage
  fields: PageField[]
  tables?: PageTable[]
}

export async function readPage(page: FlatPage, ocr: Ocr): Promise<PageReading> {
  return readLayout(page, await findLayout(page, ocr), ocr)
}

export async function readLayout(page: FlatPage, layout: Layout, ocr: Ocr): Promise<PageReading> {
  const declared = inReadingOrder(page.widgets).map((widget): Blank => ({
    ...edgesOf(widget),
    kind: widget.type === 'boolean' ? 'tick' : 'box',
    certainty: 1,
    written: [],
    widget,
  }))
  const source = { shapes: layout, characters: page.characters, ocr }
  const lists = findTables(layout).filter((list) => !declared.some((blank) => sharedArea(list, blank) > 0))
  const isListed = (box: Box) => lists.some((list) => holdsMiddle(list, box))
  const isFree = (blank: Blank) => blank.kind === 'tick' || ![blank, ...blank.written].some(isListed)
  const tables: PageTable[] = []
  for (const list of lists) tables.push(await readTable(source, page.frame, list))
  const blanks = declared.length > 0 ? declared : findBlanks(layout).filter(isFree)
  const labeller = new Labeller(layout, blanks)
  const fields: PageField[] = []
  for (const blank of blanks) {
    const { widget } = blank
    const printed = labeller.labelOf(blank)
    // A tooltip is written for that very field, but may be a whole paragraph.
    const label = widget?.tooltip && (widget.tooltip.length <= 80 || !printed) ? tidyLabel(widget.tooltip) : printed
    const { value, confidence } = widget ? { value: widget.value, confidence: 100 } : await readValue(source, blank)
    fields.push({
      name: label || (widget?.name ?? ''),
      value,
      confidence: Math.round(confidence * Math.min(1, blank.certainty + 0.08) * 10) / 10,
      expected_data_type: widget?.type ?? (typeof value === 'boolean' ? 'boolean' : dataTypeOf(label, value)),
      expected_length:
        widget?.maxLength ?? blank.cells ?? (blank.kind === 'placeholder' && /\b(19|20)$/.test(label) ? 2 : null),
      label,
      box: page.frame.toField(blank),
    })
  }
  const cells = lists.flatMap(({ rows }) => rows.flat())
  const printed = layout.lines.filter((line) => !cells.some((cell) => holdsMiddle(cell, line)))
  return { page: { ...page.lie, landmarks: landmarksOf(printed, blanks) }, fields, tables }
}
