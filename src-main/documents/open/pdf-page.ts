import type { Size } from '../common/flat-page.ts'
import { areaOf, DPI, LONGEST_SIDE, type Box } from '../geometry.ts'
import { grayOf } from '../image/colour.ts'
import type { Gray } from '../image/gray.ts'
import type { Pdfium } from './pdfium.ts'

const [FOUR_BYTE_BITMAP, WHITE] = [3, 0xffffffff]
const [WITH_ANNOTATIONS, RED_FIRST] = [0x01, 0x10]
const [TEXT_OBJECT, IMAGE_OBJECT] = [1, 3]
/** PDFium gives places in whole pixels, so they are asked for on a page this many times as large. */
const FINE = 16

/** A page that PDFium has loaded. */
export class PdfPage {
  private readonly size: Size

  constructor(
    readonly pdfium: Pdfium,
    readonly handle: number,
    readonly form: number,
  ) {
    const [width, height] = [pdfium.api.FPDF_GetPageWidthF(handle), pdfium.api.FPDF_GetPageHeightF(handle)]
    // Some programs wrap a scan in a page of one point for each pixel. No form is that large.
    const scale = Math.min(width, height) > 13 * 72 ? (8.4 * DPI) / Math.min(width, height) : DPI / 72
    const bounded = Math.min(scale, LONGEST_SIDE / Math.max(width, height))
    this.size = { width: Math.max(2, Math.round(width * bounded)), height: Math.max(2, Math.round(height * bounded)) }
  }

  private objects(): number[] {
    const { api } = this.pdfium
    const length = api.FPDFPage_CountObjects(this.handle)
    return Array.from({ length }, (_, index) => api.FPDFPage_GetObject(this.handle, index))
  }

  holdsOnlyText(): boolean {
    return this.objects().every((object) => this.pdfium.api.FPDFPageObj_GetType(object) === TEXT_OBJECT)
  }

  holdsScan(): boolean {
    const { api, scratch } = this.pdfium
    const objects = this.objects()
    // A scan may be wrapped in a form object, but then there is little else.
    if (objects.length < 5) return true
    let covered = 0
    for (const object of objects) {
      if (api.FPDFPageObj_GetType(object) !== IMAGE_OBJECT) continue
      api.FPDFPageObj_GetBounds(object, scratch, scratch + 4, scratch + 8, scratch + 12)
      const [left = 0, bottom = 0, right = 0, top = 0] = this.pdfium.numbers(Float32Array, 4)
      // A logo is smaller, and some scanners store a page in strips.
      covered += areaOf(this.toPixels(left, top, right, bottom))
    }
    return covered > 0.25 * this.size.width * this.size.height
  }

  render(scale = 1): Gray {
    const { pdfium, handle } = this
    const bounded = Math.min(scale, (2 * LONGEST_SIDE) / (this.size.width + this.size.height))
    const [width = 2, height = 2] = [this.size.width, this.size.height].map((side) => Math.ceil(side * bounded))
    const buffer = pdfium.allocate(4 * width * height)
    const bitmap = pdfium.api.FPDFBitmap_CreateEx(width, height, FOUR_BYTE_BITMAP, buffer, 4 * width)
    pdfium.api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE)
    pdfium.api.FPDF_RenderPageBitmap(bitmap, handle, 0, 0, width, height, 0, WITH_ANNOTATIONS | RED_FIRST)
    pdfium.api.FPDF_FFLDraw(this.form, bitmap, handle, 0, 0, width, height, 0, WITH_ANNOTATIONS | RED_FIRST)
    const image = grayOf(pdfium.bytes.subarray(buffer, buffer + 4 * width * height), width, height, 4)
    pdfium.api.FPDFBitmap_Destroy(bitmap)
    pdfium.free(buffer)
    return image
  }

  /** From the PDF's own points. */
  toPixels(left: number, top: number, right: number, bottom: number): Box {
    const { pdfium, handle } = this
    const [width, height] = [FINE * this.size.width, FINE * this.size.height]
    const point = (x: number, y: number) => {
      pdfium.api.FPDF_PageToDevice(handle, 0, 0, width, height, 0, x, y, pdfium.scratch, pdfium.scratch + 4)
      return pdfium.numbers(Int32Array, 2).map((place) => place / FINE)
    }
    const [[x0 = 0, y0 = 0], [x1 = 0, y1 = 0]] = [point(left, top), point(right, bottom)]
    return { left: Math.min(x0, x1), top: Math.min(y0, y1), right: Math.max(x0, x1), bottom: Math.max(y0, y1) }
  }
}
