import { PDFDocument, StandardFonts } from '@cantoo/pdf-lib'
import { fieldOf, resultOf } from './form-results.ts'

const COLUMNS = { Item: 60, Quantity: 300, Price: 420 }
const ITEMS = [
  ['Hex bolts', '250', '18.50'],
  ['Washers', '40', '3.20'],
  ['Wood glue', '2', '11.00'],
]
const FIELDS = { 'Invoice number': 'A-1042', 'Invoice date': '14 March 2026' }
const NOTES = ['Paid by card', 'Second copy']

/** An invoice with line items, and the result that a reader with no doubts and two stray notes would give for it. */
export async function drawInvoice() {
  const document = await PDFDocument.create()
  const page = document.addPage([612, 792])
  const [print, bold] = await Promise.all(
    [StandardFonts.Helvetica, StandardFonts.HelveticaBold].map((font) => document.embedFont(font)),
  )
  function text(words: string, x: number, y: number, font = print, size = 11) {
    page.drawText(words, { x, y: 792 - y, size, font })
    return { page: 1, box: { x: (x - 4) / 612, y: (y - 13) / 792, width: 110 / 612, height: 18 / 792 } }
  }

  text('Invoice', 60, 70, bold, 20)
  const fields = Object.entries(FIELDS).map(([label, value], index) => {
    text(`${label}:`, 60, 110 + 22 * index, bold)
    const expected_data_type = label.endsWith('date') ? 'date' : 'string'
    return fieldOf(label.replace(' ', '_'), value, { label, expected_data_type, ...text(value, 160, 110 + 22 * index) })
  })
  const lefts = Object.values(COLUMNS)
  for (const [heading, x] of Object.entries(COLUMNS)) text(heading, x, 190, bold)
  page.drawLine({ start: { x: 56, y: 792 - 196 }, end: { x: 530, y: 792 - 196 }, thickness: 0.7 })
  const rows = ITEMS.map((values, row) =>
    values.map((value, column) => ({ value, confidence: 97, ...text(value, lefts[column], 214 + 22 * row) })),
  )
  const unclaimed = NOTES.map((note, index) => ({ text: note, ...text(note, 420, 60 + 40 * index) }))
  const tables = [{ page: 1, columns: Object.keys(COLUMNS), rows }]
  return { pdf: Buffer.from(await document.save()), result: { ...resultOf('invoice.pdf'), fields, tables, unclaimed } }
}
