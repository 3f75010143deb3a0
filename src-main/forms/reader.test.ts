import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { PDFDocument, PDFName, PDFNumber, rgb, StandardFonts } from '@cantoo/pdf-lib'
import { describe, expect, test } from 'vitest'
import { answers, drawOrderForm, scanOf } from '../../e2e/support/drawn-form.ts'
import { useReader, valuesOf } from '../../e2e/support/form-reading.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { DOUBTFUL_BELOW } from '../contract/forms.ts'

const { reader, read } = await useReader()
const middleOf = ({ box }) => [box.x + box.width / 2, box.y + box.height / 2].map((share) => expect.closeTo(share, 1.7))
const filled = await drawOrderForm(answers)
const blank = await drawOrderForm()

test('gives each kind of field its label, type, length, value and place', async () => {
  const result = await read('order.pdf', filled)
  expect(valuesOf(result)).toEqual(answers)
  expect(result.fields.map((field) => [field.label, field.expected_data_type, field.expected_length])).toEqual([
    ['Company name', 'string', null],
    ['Order date', 'date', null],
    ['Contact email', 'email', null],
    ['Delivery address', 'string', null],
    ['Account number', 'numeric', 6],
    ['Express delivery', 'boolean', null],
    ['Gift wrapping', 'boolean', null],
    ['Collect from depot', 'boolean', null],
    ['Bolts: Quantity', 'numeric', null],
    ['Bolts: Price', 'currency', null],
    ['Washers: Quantity', 'numeric', null],
    ['Washers: Price', 'currency', null],
    ['NAME OF CARRIER', 'string', null],
    ['Signature of buyer', 'signature', null],
  ])
  const near = (points: number, whole: number) => expect.closeTo(points / whole, 2)
  expect(result.fields[2].box).toEqual({
    x: near(60, 612),
    y: near(177, 792),
    width: near(230, 612),
    height: near(22, 792),
  })
})

describe('a scan gives the same values', () => {
  test.each([
    ['.jpg', { angle: 1.4 }],
    ['.png', { angle: -4, dpi: 150 }],
    ['.jpg', { angle: 91, dpi: 300 }],
    ['.webp', { angle: 179 }],
    ['.tif', { angle: 270 }],
    ['.jpg', { dpi: 600 }],
    ['.jpg', { exifTurned: true }],
  ])('as %s with %j', async (suffix, options) => {
    const result = await read(`order${suffix}`, await scanOf(filled, suffix, options))
    expect(valuesOf(result)).toEqual(answers)
    expect((result.pages[0].angle + 360) % 360).toBeCloseTo(((options.angle ?? 0) + 360) % 360, 0)
  })

  test('without the OCR models, also by a template', async () => {
    const [scan, options] = [await scanOf(filled, '.jpg', { angle: 181 }), { models: undefined }]
    expect(valuesOf(await read('order.jpg', scan, options))).toEqual(answers)
    const template = await read('blank.pdf', blank, options)
    expect(valuesOf(await read('order.jpg', scan, { ...options, template }))).toEqual(answers)
  })

  test('inside a PDF, and its boxes are where the fields lie', async () => {
    const document = await PDFDocument.create()
    const image = await document.embedPng(await scanOf(filled, '.png', { angle: 180 }))
    document.addPage([612, 792]).drawImage(image, { width: 612, height: 792 })
    const result = await read('scan.pdf', Buffer.from(await document.save()))
    expect(valuesOf(result)).toEqual(answers)
    expect([1 - 175 / 612, 1 - 188 / 792]).toEqual(middleOf(result.fields[2]))
  })
})

test.each([
  ['a PDF', 'two.pdf', () => drawOrderForm(answers, { pages: 2 })],
  ['a TIFF', 'two.tiff', () => scanOf(filled, '.tif', { pages: 2 })],
])('reads each page of %s, under names of their own', async (_, name, make) => {
  const progress = []
  const { fields } = await read(name, await make(), { onPage: (...counts) => progress.push(counts) })
  expect(fields.filter(({ value }) => value === '004721')).toMatchObject([
    { name: 'Account_number', page: 1 },
    { name: 'Account_number_2', page: 2 },
  ])
  expect(progress).toEqual([
    [1, 2],
    [2, 2],
  ])
})

test("takes a fillable PDF's own fields", async () => {
  const document = await PDFDocument.create()
  const page = document.addPage([612, 792])
  page.drawText('Postcode', { x: 60, y: 706, size: 10 })
  page.drawText('Paid in full', { x: 80, y: 652, size: 10 })
  const postcode = document.getForm().createTextField('f1[0]')
  postcode.setText('É1 0AA')
  postcode.addToPage(page, { x: 120, y: 700, width: 120, height: 20 })
  postcode.acroField.getWidgets()[0].dict.set(PDFName.of('MaxLen'), PDFNumber.of(8))
  const paid = document.getForm().createCheckBox('c1[0]')
  paid.addToPage(page, { x: 60, y: 650, width: 12, height: 12 })
  paid.check()
  expect((await read('fillable.pdf', Buffer.from(await document.save()))).fields).toMatchObject([
    { name: 'Postcode', value: 'É1 0AA', expected_length: 8, confidence: 100 },
    { name: 'Paid_in_full', value: true, expected_data_type: 'boolean' },
  ])
})

test('finds lines at a tab stop, tick lines, numbered rows and tall answers, and no button in typed letters', async () => {
  const document = await PDFDocument.create()
  const page = document.addPage([612, 792])
  const font = await document.embedFont(StandardFonts.Courier)
  const text = (words, x, y) => page.drawText(words, { x, y, size: 11 })
  const line = (from, to, y) => page.drawLine({ start: { x: from, y }, end: { x: to, y }, thickness: 0.7 })
  text('Supplier:', 60, 720)
  line(200, 520, 718)
  page.drawText('Woodland Goods', { x: 210, y: 722, size: 15, font })
  for (const [row, option] of ['Apples', 'Pears'].entries()) {
    line(60, 82, 668 - row * 30)
    text(option, 88, 670 - row * 30)
  }
  text('X', 67, 641)
  text('Describe the damage:', 60, 590)
  line(60, 520, 520)
  text('Witnesses', 60, 470)
  page.drawRectangle({ x: 60, y: 440, width: 460, height: 20, borderColor: rgb(0, 0, 0), borderWidth: 0.7 })
  text('1.', 64, 446)
  const { fields } = await read('claim.pdf', Buffer.from(await document.save()))
  expect(valuesOf({ fields })).toEqual({
    Supplier: 'Woodland Goods',
    Apples: false,
    Pears: true,
    Describe_the_damage: '',
    Witnesses: '',
  })
  expect(fields[3].box.height * 792).toBeGreaterThan(55)
})

test('is less sure of a scribble than of clear type', async () => {
  const document = await PDFDocument.load(filled)
  document
    .getPage(0)
    .drawSvgPath('M70 192 c8 -22 12 14 20 -6 s10 14 18 -2 s6 12 16 -4 s10 12 22 0', { x: 0, y: 792, borderWidth: 1 })
  const { fields } = await read('scribbled.jpg', await scanOf(Buffer.from(await document.save()), '.jpg'))
  const confidenceOf = (name) => fields.find((field) => field.name === name).confidence
  expect(confidenceOf('Contact_email')).toBeLessThan(DOUBTFUL_BELOW)
  expect(confidenceOf('Company_name')).toBeGreaterThan(DOUBTFUL_BELOW)
})

describe('a template', () => {
  async function template() {
    const result = await read('blank.jpg', await scanOf(blank, '.jpg', { angle: -1 }))
    result.fields[0].name = 'Customer'
    result.fields.pop()
    return result
  }

  test('gives exactly its own fields on a copy that is moved, shrunk and turned', async () => {
    const document = await PDFDocument.load(filled)
    document.getPage(0).scaleContent(0.93, 0.93)
    document.getPage(0).translateContent(25, -30)
    const copy = await scanOf(Buffer.from(await document.save()), '.png', { angle: 182, dpi: 300 })
    const { Company_name, Signature_of_buyer, ...rest } = answers
    expect(valuesOf(await read('copy.png', copy, { template: await template() }))).toEqual({
      Customer: Company_name,
      ...rest,
    })
  })

  test('refuses another form, and tells of a page that it did not read', async () => {
    const other = await PDFDocument.create()
    other.addPage().drawText('Minutes of the meeting\nNothing was decided today', { x: 60, y: 700, size: 12 })
    const options = { template: await template() }
    await expect(read('other.pdf', Buffer.from(await other.save()), options)).rejects.toMatchObject({
      code: 'not-the-template',
    })
    other.addPage((await other.copyPages(await PDFDocument.load(filled), [0]))[0])
    const { fields, warnings } = await read('both.pdf', Buffer.from(await other.save()), options)
    expect(fields[0]).toMatchObject({ value: answers.Company_name, page: 2 })
    expect(warnings).toEqual([expect.stringContaining('Page 1 was not read')])
  })
})

describe('a bad file is refused with its cause', () => {
  async function pdfWith(change) {
    const document = await PDFDocument.create()
    document.addPage()
    change(document)
    return Buffer.from(await document.save())
  }
  async function hugePng() {
    const png = await scanOf(blank, '.png')
    png.writeUInt32BE(20_000, 16)
    png.writeUInt32BE(20_000, 20)
    png.writeUInt32BE(crc32(png.subarray(12, 29)), 29)
    return png
  }
  test.each([
    ['damaged-file', 'empty.pdf', () => ''],
    ['damaged-file', 'cut.pdf', () => filled.subarray(0, 200)],
    ['damaged-file', 'cut.jpg', async () => (await scanOf(blank, '.jpg')).subarray(0, 20_000)],
    ['wrong-type', 'notes.png', () => 'Only some text'],
    ['wrong-type', 'moving.png', () => scanOf(blank, '.gif', { dpi: 20 })],
    [
      'password-protected',
      'locked.pdf',
      () => pdfWith((document) => document.encrypt({ userPassword: 'x', ownerPassword: 'y' })),
    ],
    ['too-many-pages', 'long.pdf', () => pdfWith((document) => Array.from({ length: 500 }, () => document.addPage()))],
    ['too-many-pixels', 'huge.png', hugePng],
  ])('%s: %s', async (code, name, make) => {
    await expect(read(name, await make())).rejects.toMatchObject({
      code,
      message: expect.stringContaining(name),
      hint: expect.any(String),
    })
  })
})

test('a misnamed file is read by its content, and an empty page has no fields', async () => {
  expect(valuesOf(await read('order.jpg', filled))).toEqual(answers)
  const empty = await PDFDocument.create()
  empty.addPage([612, 792])
  expect((await read('empty.png', await scanOf(Buffer.from(await empty.save()), '.png'))).fields).toEqual([])
})

test('stops when asked, and works afterwards', async () => {
  const controller = new AbortController()
  const onPage = () => controller.abort(new Error('Enough'))
  await expect(
    read('long.pdf', await drawOrderForm({}, { pages: 30 }), { signal: controller.signal, onPage }),
  ).rejects.toThrow('Enough')
  expect(valuesOf(await read('order.pdf', filled))).toEqual(answers)
})

test('stopping one file does not strand what is queued behind it', async () => {
  const folder = scratchFolder({ 'long.pdf': await drawOrderForm({}, { pages: 30 }) })
  const controller = new AbortController()
  const { signal } = controller
  let picture
  function onPage(done) {
    if (done < reader.concurrency + 1 || picture) return
    // By then each worker has its next page, so this has to queue.
    picture = new Promise((resolve) => setImmediate(resolve)).then(() => {
      const queued = reader.picture(join(folder, 'long.pdf'), 1)
      controller.abort(new Error('Enough'))
      return queued
    })
  }
  await expect(reader.read(join(folder, 'long.pdf'), { signal, onPage })).rejects.toThrow('Enough')
  expect((await picture).length).toBeGreaterThan(1000)
})
