import { InputError } from '../../contract/errors.ts'
import { areaOf, DPI, type Box } from '../geometry.ts'
import { blank, type Gray, type Size } from '../image/gray.ts'
import type { Character } from '../text.ts'
import type { FormDocument, SourcePage, Widget } from './document.ts'
import { Pdfium } from './pdfium.ts'

const [NEEDS_PASSWORD, UNKNOWN_SECURITY] = [4, 5]
const [GRAY_BITMAP, WITH_ANNOTATIONS, WHITE] = [1, 1, 0xffffffff]
const [WIDGET, HIDDEN, IMAGE_OBJECT] = [20, 2, 3]
const fieldType = { pushButton: 1, checkBox: 2, radioButton: 3, signature: 7 }
const LONGEST_SIDE = 25 * DPI
const PAGES_PER_LOAD = 8

export async function openPdf(bytes: Buffer, name: string): Promise<FormDocument> {
  const pdfium = await Pdfium.load()
  const { api } = pdfium
  const damaged = () => new InputError('damaged-file', `${name} is damaged or cut short.`, 'Save or download it again.')
  const size = bytes.length
  const data = pdfium.allocate(size)
  pdfium.bytes.set(bytes, data)
  let document = api.FPDF_LoadMemDocument(data, size, '')
  if (!document) {
    pdfium.free(data)
    if (![NEEDS_PASSWORD, UNKNOWN_SECURITY].includes(api.FPDF_GetLastError())) throw damaged()
    throw new InputError(
      'password-protected',
      `${name} is protected by a password.`,
      'Open it, and print or save a copy without one.',
    )
  }
  const formInfo = api.PDFiumExt_OpenFormFillInfo()
  let form = api.PDFiumExt_InitFormFillEnvironment(document, formInfo)
  let pagesRead = 0
  function unload() {
    api.PDFiumExt_ExitFormFillEnvironment(form)
    api.FPDF_CloseDocument(document)
  }

  return {
    pageCount: api.FPDF_GetPageCount(document),
    page(index) {
      // PDFium keeps every stream and font that it has met until the document is closed.
      if (++pagesRead % PAGES_PER_LOAD === 0) {
        unload()
        document = api.FPDF_LoadMemDocument(data, size, '')
        form = api.PDFiumExt_InitFormFillEnvironment(document, formInfo)
      }
      const page = api.FPDF_LoadPage(document, index)
      if (!page) throw damaged()
      api.FORM_OnAfterLoadPage(page, form)
      try {
        return new PdfPage(pdfium, page, form).read()
      } finally {
        api.FORM_OnBeforeClosePage(page, form)
        api.FPDF_ClosePage(page)
      }
    },
    close() {
      unload()
      api.PDFiumExt_CloseFormFillInfo(formInfo)
      pdfium.free(data)
    },
  }
}

class PdfPage {
  private readonly size: Size

  constructor(
    private readonly pdfium: Pdfium,
    private readonly page: number,
    private readonly form: number,
  ) {
    const [width, height] = [pdfium.api.FPDF_GetPageWidthF(page), pdfium.api.FPDF_GetPageHeightF(page)]
    // Some programs wrap a scan in a page of one point for each pixel. No form is that large.
    const scale = Math.min(width, height) > 13 * 72 ? (8.4 * DPI) / Math.min(width, height) : DPI / 72
    const bounded = Math.min(scale, LONGEST_SIDE / Math.max(width, height))
    this.size = { width: Math.max(2, Math.round(width * bounded)), height: Math.max(2, Math.round(height * bounded)) }
  }

  read(): SourcePage {
    const widgets = this.widgets()
    return {
      image: this.render(),
      isDrawn: widgets.length > 0 || !this.holdsScan(),
      characters: this.characters(),
      widgets,
    }
  }

  private holdsScan(): boolean {
    const { api, scratch } = this.pdfium
    const count = api.FPDFPage_CountObjects(this.page)
    // A scan may be wrapped in a form object, but then there is little else.
    if (count < 5) return true
    let covered = 0
    for (let index = 0; index < count; index++) {
      const object = api.FPDFPage_GetObject(this.page, index)
      if (api.FPDFPageObj_GetType(object) !== IMAGE_OBJECT) continue
      api.FPDFPageObj_GetBounds(object, scratch, scratch + 4, scratch + 8, scratch + 12)
      const [left = 0, bottom = 0, right = 0, top = 0] = this.pdfium.numbers(Float32Array, 4)
      // A logo is smaller, and some scanners store a page in strips.
      covered += areaOf(this.toPixels(left, top, right, bottom))
    }
    return covered > 0.25 * this.size.width * this.size.height
  }

  private render(): Gray {
    const { pdfium, page } = this
    const { width, height } = this.size
    const buffer = pdfium.allocate(width * height)
    const bitmap = pdfium.api.FPDFBitmap_CreateEx(width, height, GRAY_BITMAP, buffer, width)
    pdfium.api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE)
    pdfium.api.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS)
    pdfium.api.FPDF_FFLDraw(this.form, bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS)
    const image = blank(width, height)
    image.pixels.set(pdfium.bytes.subarray(buffer, buffer + width * height))
    pdfium.api.FPDFBitmap_Destroy(bitmap)
    pdfium.free(buffer)
    return image
  }

  private toPixels(left: number, top: number, right: number, bottom: number): Box {
    const { pdfium, page, size } = this
    const point = (x: number, y: number) => {
      pdfium.api.FPDF_PageToDevice(page, 0, 0, size.width, size.height, 0, x, y, pdfium.scratch, pdfium.scratch + 4)
      return pdfium.numbers(Int32Array, 2)
    }
    const [[x0 = 0, y0 = 0], [x1 = 0, y1 = 0]] = [point(left, top), point(right, bottom)]
    return { left: Math.min(x0, x1), top: Math.min(y0, y1), right: Math.max(x0, x1), bottom: Math.max(y0, y1) }
  }

  private characters(): Character[] {
    const { api, scratch } = this.pdfium
    const textPage = api.FPDFText_LoadPage(this.page)
    const characters: Character[] = []
    let [followsSpace, unmapped] = [false, 0]
    for (let index = 0, count = api.FPDFText_CountChars(textPage); index < count; index++) {
      const text = String.fromCodePoint(api.FPDFText_GetUnicode(textPage, index))
      if (api.FPDFText_HasUnicodeMapError(textPage, index) === 1) unmapped++
      if (/[^\s\p{C}_]/u.test(text)) {
        api.FPDFText_GetCharBox(textPage, index, scratch, scratch + 8, scratch + 16, scratch + 24)
        const [left = 0, right = 0, bottom = 0, top = 0] = this.pdfium.numbers(Float64Array, 4)
        characters.push(Object.assign(this.toPixels(left, top, right, bottom), { text, followsSpace }))
      }
      followsSpace = /\s/.test(text)
    }
    api.FPDFText_ClosePage(textPage)
    // Fonts that do not say what their letters are give nonsense, and OCR does better.
    return unmapped > 0.3 * characters.length ? [] : characters
  }

  private widgets(): Widget[] {
    const { api } = this.pdfium
    return Array.from({ length: api.FPDFPage_GetAnnotCount(this.page) }).flatMap((_, index) => {
      const annotation = api.FPDFPage_GetAnnot(this.page, index)
      const isShown = api.FPDFAnnot_GetSubtype(annotation) === WIDGET && !(api.FPDFAnnot_GetFlags(annotation) & HIDDEN)
      const widget = isShown ? this.widget(annotation) : undefined
      api.FPDFPage_CloseAnnot(annotation)
      return widget ?? []
    })
  }

  private widget(annotation: number): Widget | undefined {
    const { pdfium, form } = this
    const { api, scratch } = pdfium
    const type = api.FPDFAnnot_GetFormFieldType(form, annotation)
    api.FPDFAnnot_GetRect(annotation, scratch)
    const [left = 0, top = 0, right = 0, bottom = 0] = pdfium.numbers(Float32Array, 4)
    const box = this.toPixels(left, top, right, bottom)
    if (type <= fieldType.pushButton || box.right - box.left < 2 || box.bottom - box.top < 2) return undefined

    const isTick = type === fieldType.checkBox || type === fieldType.radioButton
    const text = (get: typeof api.FPDFAnnot_GetFormFieldName) =>
      pdfium.text((buffer, length) => get(form, annotation, buffer, length))
    const [maxLength] = api.FPDFAnnot_GetNumberValue(annotation, 'MaxLen', scratch)
      ? pdfium.numbers(Float32Array, 1)
      : []
    return {
      ...box,
      name: text(api.FPDFAnnot_GetFormFieldName),
      tooltip: text(api.FPDFAnnot_GetFormFieldAlternateName),
      value: isTick
        ? api.FPDFAnnot_IsChecked(form, annotation)
        : text(api.FPDFAnnot_GetFormFieldValue).replace(/\r\n?/g, '\n'),
      type: isTick ? 'boolean' : type === fieldType.signature ? 'signature' : undefined,
      maxLength: maxLength && maxLength > 0 ? Math.round(maxLength) : undefined,
    }
  }
}
