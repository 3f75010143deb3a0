import { PDFDocument, rgb, StandardFonts } from '@cantoo/pdf-lib'
import { openPdf } from '../../src-main/documents/open/pdf.ts'
import { loadVips } from '../../src-main/documents/open/vips.ts'

export const answers = {
  Company_name: 'Northfield Supplies',
  Order_date: '03/14/2026',
  Contact_email: '',
  Delivery_address: '12 Mill Lane',
  Account_number: '004721',
  Express_delivery: true,
  Gift_wrapping: false,
  Collect_from_depot: true,
  Bolts_Quantity: '250',
  Bolts_Price: '18.50',
  Washers_Quantity: '',
  Washers_Price: '',
  NAME_OF_CARRIER: '',
  Signature_of_buyer: '',
}

/** An order form with one of each kind of field, on a Letter page measured in points from its top left. */
export async function drawOrderForm(values = {}, { pages = 1, isNumbered = false } = {}) {
  const document = await PDFDocument.create()
  const [print, bold, typed] = await Promise.all(
    [StandardFonts.Helvetica, StandardFonts.HelveticaBold, StandardFonts.Courier].map((font) =>
      document.embedFont(font),
    ),
  )
  for (let count = 0; count < pages; count++) {
    const page = document.addPage([612, 792])
    const text = (words, x, y, size = 10, font = print) => page.drawText(words, { x, y: 792 - y, size, font })
    const line = (x1, y1, x2, y2) =>
      page.drawLine({ start: { x: x1, y: 792 - y1 }, end: { x: x2, y: 792 - y2 }, thickness: 0.7 })
    const outline = { borderColor: rgb(0, 0, 0), borderWidth: 0.7 }
    const box = (x, y, width, height) => page.drawRectangle({ x, y: 792 - y - height, width, height, ...outline })
    const answer = (name, x, y) => text(values[name] ?? '', x, y, 11, typed)
    const cross = (name, x, y) => values[name] && [line(x + 2, y + 2, x + 9, y + 9), line(x + 9, y + 2, x + 2, y + 9)]

    text('Purchase order', 60, 70, 20, bold)
    line(60, 80, 552, 80)
    text('Please fill in every part that applies, and return this page to the sales office.', 60, 98)
    text('Company name:', 60, 140)
    line(136, 142, 350, 142)
    answer('Company_name', 142, 138)
    text('Order date:', 370, 140)
    line(424, 142, 552, 142)
    answer('Order_date', 430, 138)
    text('Contact email', 60, 172)
    box(60, 177, 230, 22)
    box(60, 215, 492, 44)
    text('Delivery address', 64, 225, 8)
    answer('Delivery_address', 66, 248)
    text('Account number', 60, 291)
    for (let cell = 0; cell < 6; cell++) {
      box(140 + cell * 18, 277, 18, 20)
      text(values.Account_number?.[cell] ?? '', 146 + cell * 18, 291, 11, typed)
    }
    for (const [index, label] of ['Express delivery', 'Gift wrapping'].entries()) {
      box(60 + index * 150, 320, 11, 11)
      text(label, 78 + index * 150, 329)
      cross(label.replace(' ', '_'), 60 + index * 150, 320)
    }
    page.drawCircle({ x: 365.5, y: 792 - 325.5, size: 5.5, ...outline })
    text('Collect from depot', 378, 329)
    cross('Collect_from_depot', 360, 320)
    for (const [row, item] of ['Item', 'Bolts', 'Washers'].entries()) {
      for (const [column, heading] of ['Item', 'Quantity', 'Price'].entries()) {
        const [x, y] = [60 + column * 164, 360 + row * 22]
        box(x, y, 164, 22)
        if (row === 0 || column === 0) text(row === 0 ? heading : item, x + 5, y + 15, 10, row === 0 ? bold : print)
        else answer(`${item}_${heading}`, x + 5, y + 15)
      }
    }
    text('The goods will be carried by [NAME OF CARRIER] at the risk of the buyer.', 60, 470, 11)
    line(60, 540, 280, 540)
    text('Signature of buyer', 60, 551, 8)
    if (isNumbered) text(`Page ${count + 1} of ${pages}`, 280, 760, 9)
  }
  return Buffer.from(await document.save())
}

const QUICKLY = { '.png': { compression: 1 }, '.webp': { effort: 0 } }

/** A PDF's first page as a scanner or a camera would save it. `angle` is clockwise. */
export async function scanOf(
  pdf: Buffer,
  suffix: string,
  { angle = 0, dpi = 200, exifTurned = false, pages = 1 } = {},
) {
  const vips = await loadVips()
  const document = await openPdf(pdf, 'form.pdf')
  const { width, height, pixels } = document.page(0).image
  document.close()
  let image = vips.Image.newFromMemory(pixels, width, height, 1, 'uchar')
  const quarters = Math.round(angle / 90)
  const size = [image.width, image.height]
  image = image.rotate(angle - 90 * quarters, { background: 255 }).gravity('centre', ...size)
  for (let turn = 0; turn < quarters; turn++) image = image.rot90()
  const light = vips.Image.xyz(image.width, 1)
    .extractBand(0)
    .linear(-0.25 / image.width, 1)
    .copyMemory()
    .replicate(1, image.height)
  const grain = vips.Image.gaussnoise(301, 307, { mean: 0, sigma: 4, seed: 1 })
    .copyMemory()
    .embed(0, 0, image.width, image.height, { extend: 'repeat' })
  image = image.multiply(light).add(grain).cast('uchar')
  if (dpi !== 200) image = image.copyMemory().resize(dpi / 200, { kernel: 'linear' })
  if (exifTurned) image = image.rot270()
  const pageHeight = image.height
  image = image.replicate(1, pages).copy({ interpretation: 'b-w', xres: dpi / 25.4, yres: dpi / 25.4 })
  if (exifTurned) image.setInt('orientation', 6)
  if (pages > 1) image.setInt('page-height', pageHeight)
  return Buffer.from(image.writeToBuffer(suffix, QUICKLY[suffix] ?? {}))
}

/** The pages of these PDFs as one. `undefined` is a blank page. */
export async function pileOf(...pdfs: (Buffer | undefined)[]) {
  const pile = await PDFDocument.create()
  for (const pdf of pdfs) {
    const part = pdf && (await PDFDocument.load(pdf))
    if (part) for (const page of await pile.copyPages(part, part.getPageIndices())) pile.addPage(page)
    else pile.addPage([612, 792])
  }
  return Buffer.from(await pile.save())
}

export const orderFrom = (Company_name: string) => drawOrderForm({ ...answers, Company_name })

export async function drawInvoice(number: string, total: string) {
  const document = await PDFDocument.create()
  const page = document.addPage([612, 792])
  const rows = [
    ['Invoice no:', number],
    ['Invoice date:', '14 March 2026'],
    ['Total:', total],
  ]
  page.drawText('Invoice', { x: 60, y: 720, size: 24 })
  for (const [row, texts] of rows.entries()) {
    for (const [column, text] of texts.entries())
      page.drawText(text, { x: 60 + 120 * column, y: 660 - 30 * row, size: 11 })
  }
  return Buffer.from(await document.save())
}
