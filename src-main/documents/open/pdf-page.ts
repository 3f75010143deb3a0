import type { Size } from '../common/flat-page.ts'
import { areaOf, DPI, LONGEST_SIDE, type Box } from '../geometry.ts'
import { grayOf } from '../image/colour.ts'
import type { Gray } from '../image/gray.ts'
import type { Pdfium } from './pdfium.ts'

const [FOUR_BYTE_BITMAP, WHITE] = [3, 0xffffffff]
const [WITH_ANNOTATIONS, RED_FIRST] = [0x01, 0x10]
const [TEXT_OBJECT, IMAGE_OBJECT, FORM_OBJECT] = [1, 3, 5]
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

  objects(): number[] {
    const { api, direct } = this.pdfium
    const length = api.FPDFPage_CountObjects(this.handle)
    return Array.from({ length }, (_, index) => direct.FPDFPage_GetObject(this.handle, index))
  }

  holdsOnlyText(): boolean {
    return this.objects().every((object) => this.pdfium.api.FPDFPageObj_GetType(object) === TEXT_OBJECT)
  }

  holdsScan(): boolean {
    // A scan may be wrapped in a form object, but then there is little else. A logo is smaller.
    return this.objects().length < 5 || this.pictured() > 0.25
  }

  /** The share of it that pictures cover. Some scanners store a page in strips. */
  pictured(): number {
    const { api, direct, scratch } = this.pdfium
    const isPicture = (object: number): boolean => {
      const type = direct.FPDFPageObj_GetType(object)
      if (type !== FORM_OBJECT) return type === IMAGE_OBJECT
      const length = api.FPDFFormObj_CountObjects(object)
      const inside = Array.from({ length: length < 5 ? length : 0 }, (_, index) =>
        api.FPDFFormObj_GetObject(object, index),
      )
      return inside.length > 0 && inside.every(isPicture)
    }
    let covered = 0
    for (const object of this.objects().filter(isPicture)) {
      api.FPDFPageObj_GetBounds(object, scratch, scratch + 4, scratch + 8, scratch + 12)
      const [left = 0, bottom = 0, right = 0, top = 0] = this.pdfium.numbers(Float32Array, 4)
      covered += areaOf(this.toPixels(left, top, right, bottom))
    }
    return covered / (this.size.width * this.size.height)
  }

  render(scale = 1): Gray {
    return this.draw(scale, (pixels, width, height) => grayOf(pixels, width, height, 4))
  }

  /** `take` gets four bytes a pixel, which are gone when it returns. */
  draw(scale: number, take: (pixels: Uint8Array, width: number, height: number) => Gray): Gray {
    const { pdfium, handle } = this
    const bounded = Math.min(scale, (2 * LONGEST_SIDE) / (this.size.width + this.size.height))
    const [width = 2, height = 2] = [this.size.width, this.size.height].map((side) => Math.ceil(side * bounded))
    const buffer = pdfium.allocate(4 * width * height)
    const bitmap = pdfium.api.FPDFBitmap_CreateEx(width, height, FOUR_BYTE_BITMAP, buffer, 4 * width)
    pdfium.api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE)
    pdfium.api.FPDF_RenderPageBitmap(bitmap, handle, 0, 0, width, height, 0, WITH_ANNOTATIONS | RED_FIRST)
    pdfium.api.FPDF_FFLDraw(this.form, bitmap, handle, 0, 0, width, height, 0, WITH_ANNOTATIONS | RED_FIRST)
    const image = take(pdfium.bytes.subarray(buffer, buffer + 4 * width * height), width, height)
    pdfium.api.FPDFBitmap_Destroy(bitmap)
    pdfium.free(buffer)
    return image
  }

  /** From the PDF's own points. */
  toPixels(left: number, top: number, right: number, bottom: number): Box {
    const { pdfium, handle } = this
    const [width, height] = [FINE * this.size.width, FINE * this.size.height]
    const point = (x: number, y: number) => {
      pdfium.direct.FPDF_PageToDevice(handle, 0, 0, width, height, 0, x, y, pdfium.scratch, pdfium.scratch + 4)
      const places = new Int32Array(pdfium.bytes.buffer, pdfium.scratch, 2)
      return { x: (places[0] ?? 0) / FINE, y: (places[1] ?? 0) / FINE }
    }
    const [{ x: x0, y: y0 }, { x: x1, y: y1 }] = [point(left, top), point(right, bottom)]
    return { left: Math.min(x0, x1), top: Math.min(y0, y1), right: Math.max(x0, x1), bottom: Math.max(y0, y1) }
  }
}
