// Reads a page as a copy of a template. Unless it has a table, no text is looked for: only the added ink is read.
import type { Field, FormPage } from '../../contract/forms.ts'
import { flatSize } from '../../documents/common/flat-page.ts'
import type { FlatPage } from '../../documents/flatten/flatten.ts'
import { Frame } from '../../documents/flatten/frame.ts'
import { areaOf, best, grown, holdsMiddle, sharedArea, TEXT, widthOf, type Box } from '../../documents/geometry.ts'
import type { Blob } from '../../documents/image/blobs.ts'
import { findLayout, phrasesOf } from '../../documents/layout/layout.ts'
import { findPhrases } from '../../documents/layout/phrases.ts'
import { readLines } from '../../documents/layout/read-lines.ts'
import { findShapes, type Shapes } from '../../documents/layout/shapes.ts'
import type { Ocr } from '../../documents/ocr/ocr.ts'
import { confidenceIn } from '../confidence.ts'
import type { Blank } from '../fields/blank.ts'
import { EMPTY, readValue, type Value } from '../fields/values.ts'
import { unclaimedOf, type PageField, type PageReading } from '../read-page.ts'
import { findTables } from '../tables/find-tables.ts'
import { readTable, type PageTable } from '../tables/read-table.ts'
import { answersIn, Overlay } from './added.ts'
import { alignByPrint, Copy, standsAsPrinted, type Alignment } from './align.ts'
import { placed, stretched } from './fit.ts'
import { alignByLandmarks } from './landmarks.ts'
import { leftOver } from './left-over.ts'
import { printOn, recordPrint } from './print.ts'

/** How wide a comb's cells can be. A field with a greatest length but another pitch is no comb. */
const PITCH = { least: 0.9 * TEXT, most: 3.9 * TEXT }
/** The most confidence in a field whose label is not where the template has it. */
const DISPLACED = 50
const PLACEHOLDER = /^\[[^\d]*\]$/

export interface TemplatePage {
  page: FormPage
  fields: Field[]
  hasTables: boolean
}

/** A field, and its box on the flat page. */
interface Place {
  field: Omit<Field, 'page' | 'box'>
  box: Box
}

interface ReadPlace extends Place {
  blank: Blank
  read: Value
}

/**
 * Finds which of the templates' pages this is, and reads that one's fields on it. Nothing when it is none of them, unless
 * it is `forced` to be one, and then all its values are doubtful.
 */
export async function readByTemplate(
  page: FlatPage,
  templates: TemplatePage[],
  ocr: Ocr,
  forced?: number,
): Promise<PageReading | undefined> {
  const shapes = await findShapes(page.image)
  const prints = templates.map((template) => printOn(template.page))
  const copy = new Copy(shapes)
  const aligned = alignByPrint(prints, copy) ?? closestByLandmarks(templates, shapes)
  const found = aligned ?? laidOver(templates, page, forced)
  const template = found && templates[found.index]
  if (!template) return undefined

  const { fit, index } = found
  const [frame, print] = [new Frame(template.page), prints[index]]
  const theirs = template.fields.map(({ box }) => frame.fromField(box))
  const overlay = print && new Overlay(print, theirs, fit, page.image)
  const places = template.fields.map(({ page: _, box, read_by, normalized, ...field }) => ({
    field,
    box: placed(fit, frame.fromField(box)),
  }))
  const { read, taken } = await readPlaces(page, shapes, places, ocr, overlay)
  const lists = template.hasTables ? await listsOn(page, [...taken], ocr) : { tables: [], cells: [] }
  const isListed = (box: Box) => lists.cells.some((cell) => holdsMiddle(cell, box))
  for (const mark of shapes.marks) if (isListed(mark)) taken.add(mark)
  const boxes = places.map(({ box }) => box)
  const rest = overlay && (await leftOver(page, shapes, taken, overlay, ocr))
  const fields = read.map((place) => fieldOf(page, shapes, place, rest?.strays))
  for (const [at, field] of fields.entries()) {
    const [box, here] = [theirs[at], boxes[at]]
    const isDisplaced = box && here && (isListed(here) || (print && !standsAsPrinted(print, box, fit, copy)))
    if (isDisplaced || !aligned) field.confidence = Math.min(DISPLACED, field.confidence)
  }
  return {
    page: { ...page.lie, landmarks: [], print: recordPrint(shapes, boxes, [...taken, ...(rest?.marks ?? [])]) },
    fields,
    tables: lists.tables,
    unclaimed: rest && unclaimedOf(page, rest.strays),
    matches: index,
  }
}

/** A list is as long as each copy needs, so it is found afresh. One that the fields have mostly taken is left to them. */
async function listsOn(page: FlatPage, taken: Box[], ocr: Ocr): Promise<{ tables: PageTable[]; cells: Box[] }> {
  const layout = await findLayout(page, ocr)
  const lists = findTables(layout).filter(({ rows }) => {
    const filled = rows.flat().filter(({ written }) => written.length > 0)
    return filled.filter((cell) => taken.some((mark) => holdsMiddle(cell, mark))).length < filled.length / 2
  })
  const source = { shapes: layout, characters: page.characters, ocr }
  const tables: PageTable[] = []
  for (const list of lists) tables.push(await readTable(source, page.frame, list))
  return { tables, cells: lists.flatMap(({ rows }) => rows.flat()) }
}

/** Reads what is in a box that a person drew, be it print or not. */
export async function readBox(page: FlatPage, { page: number, box, ...field }: Field, ocr: Ocr): Promise<Field> {
  const shapes = await findShapes(page.image)
  const { read } = await readPlaces(page, shapes, [{ field, box: page.frame.fromField(box) }], ocr)
  return { ...field, ...(read[0] && fieldOf(page, shapes, read[0])), page: number, box }
}

function fieldOf(
  { frame }: FlatPage,
  shapes: Shapes,
  { field, box, blank, read }: ReadPlace,
  strays: Box[] = [],
): PageField {
  const found = { blank, read, label: field.label || field.name, type: field.expected_data_type }
  return { ...field, value: read.value, confidence: confidenceIn(shapes, found, strays), box: frame.toField(box) }
}

/** Corner on corner. */
function laidOver(templates: TemplatePage[], { image }: FlatPage, index = -1) {
  const template = templates[index]
  if (!template) return undefined
  const { width, height } = flatSize(template.page)
  return { index, fit: stretched({ scale: image.width / width, shift: 0 }, { scale: image.height / height, shift: 0 }) }
}

function closestByLandmarks(templates: TemplatePage[], shapes: Shapes): (Alignment & { index: number }) | undefined {
  if (templates.every(({ page }) => page.landmarks.length === 0)) return undefined
  const phrases = phrasesOf(shapes)
  const aligned = templates.flatMap(({ page }, index) => {
    const found = alignByLandmarks(page.landmarks, phrases)
    return found ? { ...found, index } : []
  })
  return best(aligned, ({ likeness }) => -likeness)
}

/** Also gives the marks that the fields took. */
async function readPlaces(
  page: FlatPage,
  shapes: Shapes,
  places: Place[],
  ocr: Ocr,
  overlay?: Overlay,
): Promise<{ read: ReadPlace[]; taken: Set<Blob> }> {
  const { characters } = page
  const values = new Map<Place, ReadPlace>()
  const taken = new Set<Blob>()
  const take = (isTaken: (mark: Blob) => boolean) => {
    for (const mark of shapes.marks) if (isTaken(mark) && !overlay?.isText(mark)) taken.add(mark)
  }

  for (const place of places) {
    const stated = statedAt(page, place)
    if (stated) {
      values.set(place, { ...place, blank: { ...place.box, kind: 'box', certainty: 1, written: [] }, read: stated })
      take((mark) => holdsMiddle(stated.box, mark))
    } else if (place.field.expected_data_type === 'boolean') {
      const box = shapes.tickBoxes.find((seen) => holdsMiddle(place.box, seen)) ?? place.box
      const blank: Blank = { ...box, kind: 'tick', certainty: 1, written: [] }
      const tick = await readValue({ shapes, characters, ocr }, blank)
      values.set(place, { ...place, blank, read: tick })
      // The strokes of a tick fly out of its box.
      if (tick.value) take((mark) => sharedArea(grown(box, 0.3 * TEXT), mark) > 0)
    }
  }

  const open = places.filter((place) => !values.has(place))
  const free = shapes.marks.filter((mark) => !taken.has(mark))
  const answers = answersIn(
    open.map(({ box }) => box),
    free,
    shapes,
    overlay,
  )
  const phrases = answers.map((marks) => findPhrases(marks))
  const lines = await readLines(shapes, phrases.flat(), characters, ocr)
  for (const [index, place] of open.entries()) {
    const [{ box, field }, marks = []] = [place, answers[index]]
    const written = lines.splice(0, phrases[index]?.length)
    const pitch = widthOf(box) / (field.expected_length ?? 1)
    const cells = pitch >= PITCH.least && pitch <= PITCH.most ? (field.expected_length ?? undefined) : undefined
    const source = { shapes: cells ? { ...shapes, marks } : shapes, characters, ocr }
    const blank: Blank = { ...box, kind: 'box', certainty: 1, written, cells }
    const read = await readValue(source, blank)
    values.set(place, { ...place, blank, read: PLACEHOLDER.test(String(read.value)) ? EMPTY : read })
    for (const mark of marks) taken.add(mark)
  }

  return { read: places.flatMap((place) => values.get(place) ?? []), taken }
}

/** What a PDF itself says is in a place. An empty widget says nothing, as it may have been written over. */
function statedAt({ widgets, annotations }: FlatPage, { field, box }: Place): (Value & { box: Box }) | undefined {
  const isTick = field.expected_data_type === 'boolean'
  const overlap = (other: Box) => sharedArea(other, box) / Math.min(areaOf(other), areaOf(box))
  const stated = [
    ...widgets.filter(({ value, confidence }) => (value || confidence) && (typeof value === 'boolean') === isTick),
    ...(isTick ? [] : annotations.map(({ text, ...edges }) => ({ ...edges, value: text, confidence: undefined }))),
  ].filter((other) => overlap(other) > 0.5)
  const [only, ...more] = stated
  // Several in one box are read from the page, in their order.
  return only && more.length === 0
    ? { value: only.value, confidence: only.confidence ?? 100, isStated: true, box: only }
    : undefined
}
