// Pages as people bring them: typed without boxes, written by hand, faxed and photographed.
import { PDFDocument, rgb, StandardFonts } from '@cantoo/pdf-lib'
import { inverse, ontoCorners, project } from '../../src-main/documents/common/projection.ts'
import { openPdf } from '../../src-main/documents/open/pdf.ts'
import { loadVips } from '../../src-main/documents/open/vips.ts'

/** Each digit's strokes, in a box 10 wide and 16 high. */
const DIGITS = [
  'M5 0 C0 1 -1 15 4 16 C10 16 11 0 5 0',
  'M3 3 L6 0 L5 16',
  'M1 4 C2 -2 11 -1 8 6 L1 16 L10 15',
  'M1 2 C8 -3 11 6 4 7 C13 8 8 20 0 14',
  'M5 0 L0 10 L10 10 M8 4 L7 16',
  'M9 0 L3 1 L2 7 C12 3 11 20 0 15',
  'M8 0 C0 4 -1 16 5 16 C11 15 10 5 2 10',
  'M0 1 L10 0 L4 16',
  'M8 2 C2 -3 -1 5 5 8 C13 13 4 19 1 14 C0 9 9 6 8 2',
  'M9 2 C2 -3 -3 9 5 8 L9 4 L7 16',
]

/** A generator of numbers from 0 to 1. */
const seeded = (seed: number) => () => (seed = (seed * 48271) % 2147483647) / 2147483647

/** A Letter page, or the first page of `pdf`, to draw on in points from its top left. */
export async function sheet(pdf?: Buffer) {
  const document = pdf ? await PDFDocument.load(pdf) : await PDFDocument.create()
  const page = pdf ? document.getPage(0) : document.addPage([612, 792])
  const [print, bold, typed] = await Promise.all(
    [StandardFonts.Helvetica, StandardFonts.HelveticaBold, StandardFonts.Courier].map((font) =>
      document.embedFont(font),
    ),
  )
  const random = seeded(7)
  const pen = { borderColor: rgb(0, 0, 0), borderWidth: 0.8 }
  const inFont =
    (font) =>
    (words, x, y, size = 11) =>
      page.drawText(words, { x, y: 792 - y, size, font })
  return {
    document,
    page,
    print: inFont(print),
    bold: inFont(bold),
    type: inFont(typed),
    stroke: (path) => page.drawSvgPath(path, { x: 0, y: 792, ...pen }),
    box: (x, y, width, height, more = {}) =>
      page.drawRectangle({ x, y: 792 - y - height, width, height, ...pen, ...more }),
    /** Digits that bob and differ in size. */
    write(digits, x, y) {
      for (const [index, digit] of [...digits].entries()) {
        const place = { x: x + 11.5 * index + random(), y: 792 - y + 13 + 2 * random() }
        page.drawSvgPath(DIGITS[digit], { ...place, scale: 0.78 + 0.14 * random(), ...pen, borderWidth: 1.2 })
      }
    },
    save: async () => Buffer.from(await document.save()),
  }
}

export async function pictureOf(pdf: Buffer) {
  const document = await openPdf(pdf, 'page.pdf')
  const { image } = document.page(0)
  document.close()
  return image
}

/** A PNG of 96 dpi that is a little askew, speckled, and has lost a bit of every stroke here and there. */
export async function faxOf(pdf: Buffer) {
  const [vips, random] = [await loadVips(), seeded(3)]
  const { width, height, pixels } = await pictureOf(pdf)
  const worn = pixels.map((tone) => (tone < 170 && random() > 0.08 ? 0 : 255))
  for (let count = 0; count < 400; count++) {
    const at = Math.floor(random() * (worn.length - 2 * width))
    for (const row of [at, at + width]) worn.fill(0, row, row + 2)
  }
  const image = vips.Image.newFromMemory(worn, width, height, 1, 'uchar').rotate(0.8, { background: 255 })
  return Buffer.from(image.copyMemory().resize(0.48).writeToBuffer('.png'))
}

const PHOTO = { width: 1900, height: 2400 }
const CORNERS = [
  [290, 190],
  [1700, 270],
  [1790, 2260],
  [110, 2170],
]

/** Where a point of the page, in points, lies in `photoOf`'s picture, as fractions of it. */
export function onPhoto(x: number, y: number) {
  const [across, down] = project(ontoCorners(612, 792, CORNERS), x, y)
  return [across / PHOTO.width, down / PHOTO.height]
}

/** A JPEG of the page on a dark desk, seen at an angle, with a shadow across it. */
export async function photoOf(pdf: Buffer) {
  const [vips, random, page] = [await loadVips(), seeded(5), await pictureOf(pdf)]
  const toPage = inverse(ontoCorners(page.width, page.height, CORNERS))
  const pixels = new Uint8Array(PHOTO.width * PHOTO.height).map((_, index) => {
    const [x, y] = [index % PHOTO.width, Math.floor(index / PHOTO.width)]
    const [column, row] = project(toPage, x, y).map(Math.floor)
    const isOnPage = column >= 0 && row >= 0 && column < page.width && row < page.height
    const light = 0.72 + 0.18 * Math.tanh((x + y - 1900) / 150)
    return (isOnPage ? 25 + 0.88 * page.pixels[row * page.width + column] : 70) * light + 6 * random()
  })
  const image = vips.Image.newFromMemory(pixels, PHOTO.width, PHOTO.height, 1, 'uchar')
  return Buffer.from(image.gaussblur(0.7).writeToBuffer('.jpg'))
}
