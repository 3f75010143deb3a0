import type { Field, FormPage } from '../contract/forms.ts'
import type { Blank, Sheet } from './fields/blank.ts'
import { findBlanks, inReadingOrder } from './fields/find-blanks.ts'
import { Labeller } from './fields/labels.ts'
import { valueOf } from './fields/values.ts'
import { dataTypeOf, endsInAnswer, suitsType, tidyLabel } from './fields/wording.ts'
import { Frame } from '../documents/flatten/frame.ts'
import { edgesOf } from '../documents/geometry.ts'
import type { SourcePage } from '../documents/open/document.ts'
import type { Ocr } from '../documents/ocr/tesseract.ts'
import { landmarksOf } from './template.ts'
import { TextReader } from '../documents/text.ts'
import { findUpright } from '../documents/flatten/upright.ts'

/** Names are not yet unique, and hold the text to make one from. */
export type PageField = Omit<Field, 'page'>

export interface PageReading {
  page: FormPage
  fields: PageField[]
}

export interface OpenPage extends Sheet {
  frame: Frame
  lie: Omit<FormPage, 'landmarks'>
  widgets: SourcePage['widgets']
}

export function openPage(source: SourcePage, ocr: Ocr): OpenPage {
  const { image, characters, widgets } = source
  const { angle, layout } = findUpright(source, ocr)
  const lie = { width: image.width, height: image.height, angle: Math.round(angle * 100) / 100 }
  const frame = new Frame(lie)
  const placed = characters.map((character) => Object.assign(character, frame.toUpright(character)))
  const reader = new TextReader(layout.writing, ocr, placed)
  return { layout, reader, frame, lie, widgets: widgets.map((widget) => ({ ...widget, ...frame.toUpright(widget) })) }
}

export function readPage(page: OpenPage): PageReading {
  const { blanks, fields } = page.widgets.length > 0 ? declaredFields(page) : seenFields(page)
  return { page: { ...page.lie, landmarks: landmarksOf(page.layout, blanks) }, fields }
}

function seenFields(page: OpenPage): { blanks: Blank[]; fields: PageField[] } {
  const blanks = findBlanks(page)
  const labeller = new Labeller(page, blanks)
  const fields = blanks.map((blank): PageField => {
    const label = labeller.labelOf(blank)
    const { value, confidence } = valueOf(page, blank)
    const type = typeof value === 'boolean' ? 'boolean' : dataTypeOf(label, value)
    const isOdd =
      typeof value === 'string' && (value === '' ? endsInAnswer(blank.label ?? '') : !suitsType(type, value))
    const doubt = (label ? 1 : 0.8) * (isOdd ? (value ? 0.9 : 0.7) : 1) * Math.min(1, blank.certainty + 0.08)
    return {
      name: label,
      value,
      confidence: Math.round(confidence * doubt * 10) / 10,
      expected_data_type: type,
      expected_length: blank.cells ?? (blank.kind === 'placeholder' && /\b(19|20)$/.test(label) ? 2 : null),
      label,
      box: page.frame.toField(blank),
    }
  })
  return { blanks, fields }
}

function declaredFields(page: OpenPage): { blanks: Blank[]; fields: PageField[] } {
  const blanks = inReadingOrder(page.widgets).map((widget) => {
    const kind: Blank['kind'] = widget.type === 'boolean' ? 'tick' : 'box'
    return { ...edgesOf(widget), kind, certainty: 1, written: [], widget }
  })
  const labeller = new Labeller(page, blanks)
  const fields = blanks.map((blank): PageField => {
    const { name, tooltip, value, type, maxLength } = blank.widget
    const printed = labeller.labelOf(blank)
    // A tooltip is written for that very field, but may be a whole paragraph.
    const label = tooltip && (tooltip.length <= 80 || !printed) ? tidyLabel(tooltip) : printed
    return {
      name: label || name,
      value,
      confidence: 100,
      expected_data_type: type ?? dataTypeOf(label, String(value)),
      expected_length: maxLength ?? null,
      label,
      box: page.frame.toField(blank),
    }
  })
  return { blanks, fields }
}
