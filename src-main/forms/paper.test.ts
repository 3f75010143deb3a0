import { readFileSync } from 'node:fs'
import { rgb } from '@cantoo/pdf-lib'
import { describe, expect, test } from 'vitest'
import { answers, drawOrderForm, scanOf } from '../../e2e/support/drawn-form.ts'
import { drawInvoice } from '../../e2e/support/drawn-invoice.ts'
import { useReader, valuesOf } from '../../e2e/support/form-reading.ts'
import { faxOf, onPhoto, photoOf, sheet } from '../../e2e/support/paper.ts'
import { isDoubtful } from '../contract/forms.ts'

const { read } = await useReader()
const fieldIn = ({ fields }, name) => fields.find((field) => field.name === name)
const scan = (pdf) => scanOf(pdf, '.png', { angle: 0.6 })
const filled = await drawOrderForm(answers)

describe('answers with a label and no box', async () => {
  const { type, stroke, save } = await sheet()
  type('REQUEST FOR TRANSFER', 210, 70, 14)
  type('TO:      Accounts Payable', 60, 120, 12)
  type('DATE: March 14, 1997', 350, 120, 12)
  type('FROM:    Harbour Depot', 60, 146, 12)
  type('PAGES: 12', 350, 146, 12)
  type('SHIP TO:', 60, 200, 12)
  type('40 Quay Street', 60, 217, 12)
  type('Bristol', 60, 232, 12)
  type('REASON:', 350, 200, 12)
  type('Damaged in transit', 350, 217, 12)
  type('BUDGET CODE:', 60, 290, 12)
  stroke('M155 293 h60 m4 0 h35 m1.5 0 h80')
  type('7741-23', 170, 289, 12)
  const memo = await save()
  const expected = {
    TO: 'Accounts Payable',
    DATE: 'March 14, 1997',
    FROM: 'Harbour Depot',
    PAGES: '12',
    SHIP_TO: '40 Quay Street\nBristol',
    REASON: 'Damaged in transit',
    BUDGET_CODE: '7741-23',
  }

  test.each([
    ['a PDF', 'memo.pdf', () => memo],
    ['a speckled fax', 'memo.png', () => faxOf(memo)],
  ])('are read beside, below and in columns from %s', async (_, name, make) => {
    const result = await read(name, await make())
    expect(Object.fromEntries(result.fields.map(({ name, value }) => [name.toUpperCase(), value]))).toEqual(expected)
    expect(fieldIn(result, 'DATE').normalized).toBe('1997-03-14')
  })

  test('are read by Tesseract too', async () => {
    const { fields } = await read('memo.png', await scan(memo), { models: undefined })
    expect(fields.map(({ name }) => name)).toEqual(Object.keys(expected))
    const wrong = fields.filter(({ name, value }) => value !== expected[name])
    expect(wrong.length).toBeLessThan(2)
    expect(wrong.filter((field) => !isDoubtful(field))).toEqual([])
  })
})

test('words that point at a place are no answer', async () => {
  const { bold, type, save } = await sheet()
  const rows = { Name: 'Harbour Depot', City: 'Bristol', Signature: 'Sign here', Unterschrift: 'Hier' }
  for (const [row, [label, text]] of Object.entries(rows).entries()) {
    bold(label, 60, 120 + 26 * row)
    type(text, 150, 120 + 26 * row, 12)
  }
  expect(valuesOf(await read('notice.pdf', await save()))).toEqual({ Name: 'Harbour Depot', City: 'Bristol' })
})

test('a page of instructions has no fields but those that are asked on it', async () => {
  const { print, type, box, save } = await sheet()
  for (let line = 0; line < 70; line++)
    print(
      'You must keep a copy of this form with your own records for years.',
      line % 2 ? 320 : 40,
      50 + 5.5 * (line - (line % 2)),
      8,
    )
  const examples = [
    ['If the holder is a', 'Then use the box for'],
    ['Company with shares', 'Company'],
    ['Club or society', 'Association'],
  ]
  for (const [row, texts] of examples.entries())
    for (const [column, text] of texts.entries()) {
      box(40 + 130 * column, 460 + 22 * row, 130, 22)
      print(text, 44 + 130 * column, 470 + 22 * row, 8)
    }
  print('For this kind of holder:', 320, 470, 8)
  print('14. Any other body', 420, 470, 8)
  print('Reference:', 40, 600, 8)
  print('7741-23', 90, 600, 8)
  print('State why you hold the account:', 40, 650, 8)
  type('Rent', 170, 650, 13)
  print('Amount that will be paid each month:', 320, 650, 8)
  print('1,250.00', 470, 650, 8)
  const notes = await save()
  const { fields, unclaimed } = await read('notes.pdf', notes)
  expect(fields.map(({ value }) => value)).toEqual(['7741-23', 'Rent'])
  // Set like the print, an answer cannot be told from an example, so it is left to be checked.
  expect(unclaimed.map(({ text }) => text)).toContain('1,250.00')

  const agreement = await sheet(notes)
  for (const [index, label] of ['Full name', 'Whom we may ask about you'].entries()) {
    agreement.box(40 + 200 * index, 690, 200, 32)
    agreement.print(label, 44 + 200 * index, 699, 8)
  }
  const labels = (await read('agreement.pdf', await agreement.save())).fields.map(({ label }) => label)
  expect(labels.slice(-2)).toEqual(['Full name', 'Whom we may ask about you'])
})

test("an invoice's items are a table, and its total is not its tax", async () => {
  const { print, bold, save } = await sheet((await drawInvoice()).pdf)
  const sums = { Subtotal: '32.70', Tax: '6.54', Total: '39.24' }
  for (const [row, [label, amount]] of Object.entries(sums).entries()) {
    bold(label, 300, 300 + 20 * row)
    print(amount, 420, 300 + 20 * row)
  }
  const result = await read('invoice.png', await scan(await save()))
  expect(valuesOf(result)).toMatchObject({ Invoice_number: 'A-1042', ...sums })
  const [{ columns, rows }] = result.tables
  expect([columns, ...rows.map((row) => row.map(({ value }) => value))].map(String)).toEqual([
    'Item,Quantity,Price',
    'Hex bolts,250,18.50',
    'Washers,40,3.20',
    'Wood glue,2,11.00',
  ])
})

test('a grid of labels and answers has no heading, and a town is no label', async () => {
  const { print, bold, box, save } = await sheet()
  const grid = { 'Order number': 'AB-2210', 'Order date': '2 May 2026', 'Contact name': 'Front Desk' }
  for (const [row, texts] of Object.entries(grid).entries()) {
    for (const [column, text] of texts.entries()) {
      box(320 + 110 * column, 100 + 20 * row, 110, 20)
      print(text, 326 + 110 * column, 114 + 20 * row)
    }
  }
  bold('From:', 60, 114)
  print('9 Canal Street', 60, 128)
  print('Carson City NV 89701', 60, 142)
  const { fields } = await read('order.pdf', await save())
  expect(Object.fromEntries(fields.map(({ label, value }) => [label, value]))).toEqual({
    ...grid,
    From: '9 Canal Street\nCarson City NV 89701',
  })
})

test('a sentence on ruled lines is one answer', async () => {
  const { print, bold, stroke, save } = await sheet()
  const lines = [
    'the parcel was left at the gate (in the rain), and the paper inside it was wet',
    'all the way through',
  ]
  bold('Describe what happened:', 60, 120)
  for (let row = 0; row < 5; row++) stroke(`M60 ${150 + 26 * row} h400`)
  for (const [row, line] of lines.entries()) print(line, 64, 146 + 26 * row)
  const { fields } = await read('report.pdf', await save())
  expect(fields.filter(({ value }) => value)).toMatchObject([
    { label: 'Describe what happened', value: lines.join('\n') },
  ])
})

test('a paragraph of small print is read whole when it is an answer', async () => {
  const { print, bold, save } = await sheet()
  const lines = [
    'The driver found the side gate locked on Monday morning and rang the bell twice,',
    'then carried both crates around to the yard and stacked them under the shelter,',
    'where they stayed until the evening.',
  ]
  bold('Remarks:', 60, 120, 9)
  for (const [row, line] of lines.entries()) print(line, 60, 134 + 10.5 * row, 9)
  expect(valuesOf(await read('note.png', await scan(await save())))).toEqual({ Remarks: lines.join('\n') })
})

test('accents are kept, and a decimal comma puts the day first', async () => {
  const { print, save } = await sheet()
  const lines = ['Straße: Mühlenweg 4', 'Ort: Köln', 'Datum: 03.04.2026', 'Betrag: 1.234,50 €']
  for (const [row, line] of lines.entries()) print(line, 60, 120 + 26 * row, 12)
  expect((await read('antrag.png', await scan(await save()))).fields).toMatchObject([
    { label: 'Straße', value: 'Mühlenweg 4' },
    { label: 'Ort', value: 'Köln' },
    { label: 'Datum', expected_data_type: 'date', normalized: '2026-04-03' },
    { label: 'Betrag', expected_data_type: 'currency', normalized: '1234.50' },
  ])
})

test('handwriting is read whole where it runs out of its box or past its line', async () => {
  const { print, box, stroke, write, save } = await sheet()
  print('Meter reading', 60, 140)
  box(140, 124, 70, 22)
  write('48207359', 148, 143)
  print('Customer number:', 60, 200)
  stroke('M155 203 h70')
  write('73096245', 162, 202)
  expect(valuesOf(await read('meter.png', await scan(await save())))).toEqual({
    Meter_reading: '48207359',
    Customer_number: '73096245',
  })
})

test('one character in a wide box is an answer, and the letters of a heading are no tick boxes', async () => {
  const { print, bold, box, save } = await sheet()
  bold('GOODS ORDERED ONLOAD', 60, 80, 22)
  for (const [row, [label, value]] of Object.entries({ Adults: '2', Nights: '14' }).entries()) {
    print(label, 60, 140 + 40 * row)
    box(140, 125 + 40 * row, 260, 22)
    print(value, 146, 140 + 40 * row)
  }
  const pdf = await save()
  expect(valuesOf(await read('stay.pdf', pdf))).toEqual({ Adults: '2', Nights: '14' })
  expect(valuesOf(await read('stay.png', await scan(pdf)))).toEqual({ Adults: '2', Nights: '14' })
})

test('what a pen has amended needs a look, and the rest does not', async () => {
  const { page, box, stroke, write, save } = await sheet(filled)
  stroke('M428 135 L500 134')
  box(60, 320, 11, 11, { color: rgb(0, 0, 0) })
  page.drawEllipse({ x: 255, y: 792 - 325, xScale: 62, yScale: 15, borderWidth: 1, borderColor: rgb(0, 0, 0) })
  write('5520387', 400, 640)
  const result = await read('amended.png', await scan(await save()))
  const toCheck = result.fields.filter(isDoubtful)
  expect(toCheck.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['Order_date', 'Express_delivery', 'Gift_wrapping']),
  )
  expect([...toCheck.map(({ value }) => value), ...result.unclaimed.map(({ text }) => text)]).toContain('5520387')
  expect(['Company_name', 'Account_number'].map((name) => fieldIn(result, name)).filter(isDoubtful)).toEqual([])
})

describe('a photo', () => {
  test('is read as the page is, and its boxes are where the fields lie in it', async () => {
    const result = await read('order.jpg', await photoOf(filled))
    expect(valuesOf(result)).toEqual(answers)
    const { x, y, width, height } = fieldIn(result, 'Contact_email').box
    expect([x + width / 2, y + height / 2]).toEqual(onPhoto(175, 188).map((share) => expect.closeTo(share, 2)))
    expect(result.pages[0].photo.corners[2]).toEqual(onPhoto(612, 792).map((share) => expect.closeTo(share, 1.5)))
  })

  test('may be a HEIC file', async () => {
    const heic = readFileSync(new URL('../../e2e/fixtures/order-photo.heic', import.meta.url))
    expect(valuesOf(await read('order.heic', heic))).toEqual(answers)
    await expect(read('cut.heic', heic.subarray(0, 300))).rejects.toMatchObject({ code: 'damaged-file' })
  })
})

describe("a clean PDF's template", () => {
  const template = async (pages = 1) => read('blank.pdf', await drawOrderForm({}, { pages }))

  test.each([
    ['a photo', 'copy.jpg', photoOf],
    ['a fax', 'copy.png', faxOf],
  ])('fits %s, and leaves nothing over', async (_, name, make) => {
    const result = await read(name, await make(filled), { template: await template() })
    expect(valuesOf(result)).toEqual(answers)
    expect(result.unclaimed).toBeUndefined()
  })

  test('fits a copy with only one of its pages, whose other fields are doubtful', async () => {
    const result = await read('copy.png', await scan(filled), { template: await template(2) })
    expect(valuesOf(result)).toMatchObject(answers)
    expect(fieldIn(result, 'Company_name_2')).toMatchObject({ value: '', confidence: 0 })
    expect(result.warnings).toEqual([expect.stringContaining('Page 2 of the template was not found')])
  })

  test('shows any ink that the blank form lacks, and doubts what is struck out or circled', async () => {
    const { page, print, stroke, save } = await sheet(filled)
    print('Do not send before May', 330, 620)
    stroke('M428 135 L500 134')
    page.drawEllipse({ x: 255, y: 792 - 325, xScale: 62, yScale: 15, borderWidth: 1, borderColor: rgb(0, 0, 0) })
    const result = await read('copy.png', await scan(await save()), { template: await template() })
    expect(result.unclaimed.map(({ text }) => text)).toContain('Do not send before May')
    expect(result.fields.filter(isDoubtful).map(({ name }) => name)).toEqual(['Order_date', 'Gift_wrapping'])
  })
})
