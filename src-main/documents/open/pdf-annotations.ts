// What a PDF holds on top of its page: the fields that it declares, and text typed as comments.
import { heightOf, widthOf, type Box } from '../geometry.ts'
import type { Annotation, Widget } from './document.ts'
import type { PdfPage } from './pdf-page.ts'

const [FREE_TEXT, WIDGET] = [3, 20]
const [HIDDEN, NOT_ON_SCREEN] = [2, 32]
const NORMAL_LOOK = 0
const fieldType = { pushButton: 1, checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, signature: 7 }
/** The confidence in a tick box whose value and look disagree. */
const CONTRADICTED = 60

/** What the file says of a tick box or a radio button, apart from how it looks. */
interface Button {
  /** The value of the field, which a group of buttons shares. */
  chosen: string
  isChosen: boolean
}

export function widgetsOn(page: PdfPage): Widget[] {
  const all = eachOf(page, WIDGET, HIDDEN, (annotation, box) => widgetOf(page, annotation, box))
  return all.map(({ button, ...widget }) => {
    if (!button?.chosen) return widget
    const group = all.filter(({ name }) => name === widget.name)
    // Where a group lists its options, its value is a place in that list.
    const chosen = group.filter((other) => other.button?.isChosen)
    if (chosen.length === 0 && /^\d+$/.test(button.chosen))
      chosen.push(...group.slice(Number(button.chosen)).slice(0, 1))
    if (chosen.some((other) => other.value)) return widget
    // Some programs set the value and leave the buttons as they were, or the other way round.
    const isKnown = button.chosen === 'Off' || chosen.length > 0
    const value = isKnown ? chosen.some((other) => other.button === button) : widget.value
    return value || widget.value ? { ...widget, value, confidence: CONTRADICTED } : widget
  })
}

/** Also gives a look to those that have none, so that they are drawn. */
export function annotationsOn(page: PdfPage): Annotation[] {
  const { pdfium } = page
  const { api } = pdfium
  return eachOf(page, FREE_TEXT, HIDDEN | NOT_ON_SCREEN, (annotation, box) => {
    if (!api.EPDFAnnot_HasAppearanceStream(annotation, NORMAL_LOOK)) api.EPDFAnnot_GenerateAppearance(annotation)
    const text = pdfium.text((buffer, length) => api.FPDFAnnot_GetStringValue(annotation, 'Contents', buffer, length))
    return text.trim() ? { ...box, text: withNewlines(text).trim() } : undefined
  })
}

const withNewlines = (text: string) => text.replace(/\r\n?/g, '\n')

function eachOf<Item>(
  page: PdfPage,
  subtype: number,
  unwantedFlags: number,
  read: (annotation: number, box: Box) => Item | undefined,
): Item[] {
  const { api, scratch } = page.pdfium
  const items: Item[] = []
  for (let index = 0, count = api.FPDFPage_GetAnnotCount(page.handle); index < count; index++) {
    const annotation = api.FPDFPage_GetAnnot(page.handle, index)
    if (api.FPDFAnnot_GetSubtype(annotation) === subtype && !(api.FPDFAnnot_GetFlags(annotation) & unwantedFlags)) {
      api.FPDFAnnot_GetRect(annotation, scratch)
      const [left = 0, top = 0, right = 0, bottom = 0] = page.pdfium.numbers(Float32Array, 4)
      const box = page.toPixels(left, top, right, bottom)
      const item = widthOf(box) >= 2 && heightOf(box) >= 2 ? read(annotation, box) : undefined
      if (item) items.push(item)
    }
    api.FPDFPage_CloseAnnot(annotation)
  }
  return items
}

function widgetOf({ pdfium, form }: PdfPage, annotation: number, box: Box): (Widget & { button?: Button }) | undefined {
  const { api, scratch } = pdfium
  const type = api.FPDFAnnot_GetFormFieldType(form, annotation)
  if (type <= fieldType.pushButton) return undefined
  const text = (get: typeof api.FPDFAnnot_GetFormFieldName) =>
    pdfium.text((buffer, length) => get(form, annotation, buffer, length))
  const named = {
    ...box,
    name: text(api.FPDFAnnot_GetFormFieldName),
    tooltip: text(api.FPDFAnnot_GetFormFieldAlternateName),
  }

  if (type === fieldType.checkBox || type === fieldType.radioButton) {
    const chosen = text(api.EPDFAnnot_GetFormFieldRawValue)
    const state = pdfium.text((buffer, length) => api.FPDFAnnot_GetStringValue(annotation, 'AS', buffer, length))
    const isChosen = chosen !== 'Off' && [state, text(api.FPDFAnnot_GetFormFieldExportValue)].includes(chosen)
    return { ...named, value: api.FPDFAnnot_IsChecked(form, annotation), type: 'boolean', button: { chosen, isChosen } }
  }

  const isChoice = type === fieldType.comboBox || type === fieldType.listBox
  // A choice's value is a code for programs, and only the first of several. Its options have the words that are shown.
  const selected = Array.from(
    { length: isChoice ? api.FPDFAnnot_GetOptionCount(form, annotation) : 0 },
    (_, index) => index,
  )
    .filter((index) => api.FPDFAnnot_IsOptionSelected(form, annotation, index))
    .map((index) =>
      pdfium.text((buffer, length) => api.FPDFAnnot_GetOptionLabel(form, annotation, index, buffer, length)),
    )
  const [maxLength] = api.FPDFAnnot_GetNumberValue(annotation, 'MaxLen', scratch) ? pdfium.numbers(Float32Array, 1) : []
  return {
    ...named,
    value: selected.length > 0 ? selected.join(', ').trim() : withNewlines(text(api.FPDFAnnot_GetFormFieldValue)),
    type: type === fieldType.signature ? 'signature' : undefined,
    maxLength: maxLength && maxLength > 0 ? Math.round(maxLength) : undefined,
  }
}
