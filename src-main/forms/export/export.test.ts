import Ajv from 'ajv'
import addFormats from 'ajv-formats'
import { strFromU8, unzipSync } from 'fflate'
import Papa from 'papaparse'
import readWorkbook, { readSheet } from 'read-excel-file/node'
import { describe, expect, test } from 'vitest'
import { fieldOf, resultOf, tableWith } from '../../../e2e/support/form-results.ts'
import { formResultSchema } from '../../contract/forms.ts'
import { WORDING_LENGTH } from '../common/kinds.ts'
import { exportFiles, exportResults } from './export.ts'
import { outputNames } from './output-names.ts'

const textOf = async (results, format) => Buffer.from(await exportResults(results, format)).toString()
const csvRows = async (results) => Papa.parse(await textOf(results, 'csv'), { skipEmptyLines: true }).data
const awkward = {
  Code: '00471',
  Sum: '=1+1',
  Phone: '+49 30',
  Debt: '-5',
  At: '@x',
  Note: 'Zoë, "Z"\n<b>&',
  Paid: true,
}

test("JSON starts each field with the walkthrough's keys, and is a list for several results", async () => {
  const result = resultOf('a.pdf', awkward)
  const one = JSON.parse(await textOf([result], 'json'))
  expect(formResultSchema.parse(one)).toEqual(result)
  const keys = ['name', 'value', 'confidence', 'expected_data_type', 'expected_length']
  expect(Object.keys(one.fields[0]).slice(0, 5)).toEqual(keys)
  expect(JSON.parse(await textOf([result, result], 'json'))).toEqual([one, one])
  expect(JSON.parse(await textOf([], 'json'))).toEqual([])
})

test('CSV is marked as UTF-8, has Windows line ends, and holds no formula', async () => {
  const results = [resultOf('=a.pdf', awkward)]
  expect(await textOf(results, 'csv')).toMatch(/^\uFEFFSource file,Code,.*Paid\r\n.*TRUE\r\n$/s)
  const values = ["'=a.pdf", '00471', "'=1+1", "'+49 30", '-5', "'@x", awkward.Note, 'TRUE']
  expect((await csvRows(results))[1]).toEqual(values)
})

test('CSV keeps a negative amount a number, and nothing else that starts with a minus', async () => {
  const fields = [fieldOf('A', '-12.50'), fieldOf('B', '-$1,200', { normalized: '-1200' }), fieldOf('C', '-1+cmd|x')]
  expect((await csvRows([{ ...resultOf('a.pdf'), fields }]))[1]).toEqual(['a.pdf', '-12.50', '-1200', "'-1+cmd|x"])
})

test('XLSX has a sheet for each kind, real numbers and dates, and notes on the rest', async () => {
  const money = (value, normalized, rest = {}) =>
    fieldOf('Total', value, { label: 'Total due', expected_data_type: 'currency', normalized, ...rest })
  const order = (source, ...fields) => ({ ...resultOf(source), template: 'blank.pdf', kind: 'Orders: 2026/1', fields })
  const [date, zip, count] = [
    fieldOf('On', '14.3.26', { normalized: '2026-03-14' }),
    fieldOf('Zip', '01234'),
    fieldOf('Qty', '7'),
  ]
  const results = [
    order('a.pdf', money('1.234,50 €', '1234.50', { confidence: 40 }), date, zip, count),
    resultOf('visit.pdf', { Visitor: 'Zoë' }),
    { ...order('b.pdf', money('1,234', undefined), date, zip), source_pages: [3, 3], blank_pages: [4] },
  ]
  const bytes = await exportResults(results, 'xlsx', [{ source: 'c.pdf', reason: 'c.pdf is empty.' }])
  const [orders, other, notes] = await readWorkbook(Buffer.from(bytes))
  const day = new Date('2026-03-14')
  expect(orders).toEqual({
    sheet: 'Orders  2026 1',
    data: [
      ['Source file', 'Page', 'Total due', 'On', 'Zip', 'Qty'],
      ['a.pdf', 1, 1234.5, day, '01234', 7],
      ['b.pdf', 3, '1,234', day, '01234', null],
    ],
  })
  expect(other).toEqual({
    sheet: 'Other forms',
    data: [
      ['Source file', 'Visitor'],
      ['visit.pdf', 'Zoë'],
    ],
  })
  expect(notes.data.slice(1).map((row) => row.join('|'))).toEqual([
    '||Yellow marks what is doubtful and unchecked: 1 value.',
    'c.pdf||Left out. c.pdf is empty.',
    'b.pdf|3|Total due stays text, since "1,234" has no single meaning.',
    'b.pdf|4|The page is blank.',
  ])
  const part = (name) => strFromU8(unzipSync(bytes)[`xl/${name}.xml`])
  const fillOf = (cell) => {
    const style = new RegExp(`<c r="${cell}"[^>]* s="(\\d+)"`).exec(part('worksheets/sheet1'))[1]
    const format = part('styles')
      .split('<cellXfs')[1]
      .match(/<xf\b[^>]*>/g)[style]
    return part('styles').match(/<fill>.*?<\/fill>/g)[/fillId="(\d+)"/.exec(format)?.[1] ?? 0]
  }
  expect(['C2', 'C3'].map((cell) => fillOf(cell).includes('FFE699'))).toEqual([true, false])
})

test('XLSX keeps text as it was written', async () => {
  const bytes = await exportResults([resultOf('a.pdf', { ...awkward, Noise: 'a\u0001b' })], 'xlsx')
  expect(await readSheet(Buffer.from(bytes))).toEqual([
    ['Source file', ...Object.keys(awkward), 'Noise'],
    ['a.pdf', ...Object.values(awkward), 'ab'],
  ])
  expect(strFromU8(unzipSync(bytes)['xl/worksheets/sheet1.xml'])).not.toContain('<f>')
})

test('copies of a form give a row each, whatever the order of their fields, and mark what a model read', async () => {
  const second = resultOf('b.pdf', { Town: 'Leeds', Code: '2' })
  second.fields[0].read_by = 'model'
  expect(await csvRows([resultOf('a.pdf', { Code: '1', Town: '' }), second])).toEqual([
    ['Source file', 'Code', 'Town', 'Read by a model'],
    ['a.pdf', '1', '', ''],
    ['b.pdf', '2', 'Leeds', 'Town'],
  ])
})

describe('copies of one layout without a template', () => {
  const shared = { Number: '1', Day: 'Monday', Town: 'Leeds', Phone: '2', Total: '3' }
  const copy = (source, values, wording = 'a') => {
    const result = resultOf(source, { ...shared, ...values })
    return { ...result, pages: [{ ...result.pages[0], wording: wording.repeat(WORDING_LENGTH) }] }
  }
  const sheetOf = async (...results) => readSheet(Buffer.from(await exportResults(results, 'xlsx')))
  const usual = copy('a.pdf', { Address: 'Mill Lane', Address_2: 'Dock Road' })

  test('have a row each in a workbook, though one has a stray field', async () => {
    const stray = copy('b.pdf', { Address: 'High Street', Address_2: 'Quay', Signed: 'X' })
    expect(await sheetOf(usual, stray)).toEqual([
      ['Source file', ...Object.keys(shared), 'Address', 'Address_2', 'Signed'],
      ['a.pdf', ...Object.values(shared), 'Mill Lane', 'Dock Road', null],
      ['b.pdf', ...Object.values(shared), 'High Street', 'Quay', 'X'],
    ])
    expect((await csvRows([usual, stray]))[0]).toContain('Confidence')
  })

  test.each([
    ['a value could land in the column of another', copy('b.pdf', { Address: 'Quay' })],
    ['many fields differ', copy('b.pdf', { A: '1', B: '2', C: '3' })],
    ['the layouts differ', copy('b.pdf', { Address: 'High Street', Address_2: 'Quay', Signed: 'X' }, 'b')],
  ])('have a row a field where %s', async (_, other) => {
    expect((await sheetOf(usual, other))[1]).toEqual(['a.pdf', 1, 'Number', 'Number', 'string', '1', 95, 'reader'])
  })
})

test('different forms give a row a field', async () => {
  expect((await csvRows([resultOf('a.pdf', { Code: '1' }), resultOf('b.pdf', { Paid: false })])).slice(1)).toEqual([
    ['a.pdf', '1', 'Code', 'Code', 'string', '1', '95', 'reader'],
    ['b.pdf', '1', 'Paid', 'Paid', 'boolean', 'FALSE', '95', 'reader'],
  ])
})

test('JSON Schema admits a right answer to each type of field, and refuses a wrong one', async () => {
  const cases = {
    numeric: ['004721', '0047210'],
    date: ['2026-03-14', 'soon'],
    email: ['a@b.co', 'nobody'],
    phone: ['555 01', 'none'],
    currency: ['$18.50', 'free'],
    signature: ['signed', true],
    boolean: [true, 'yes'],
  }
  const fields = Object.keys(cases).map((type) =>
    fieldOf(type, 'private', { expected_data_type: type, expected_length: 6 }),
  )
  const form = { ...resultOf('order.pdf'), fields }
  const compile = async (results) =>
    addFormats(new Ajv({ strict: true })).compile(JSON.parse(await textOf(results, 'schema')))

  const admits = await compile([form])
  for (const [type, answers] of Object.entries(cases)) {
    expect(
      answers.map((answer) => admits({ [type]: answer })),
      type,
    ).toEqual([true, false])
  }
  expect(JSON.stringify(admits.schema)).not.toContain('private')
  const admitsEither = await compile([form, resultOf('b.pdf', { Town: '' })])
  expect([{ Town: 'Leeds' }, { boolean: true }, { Other: '' }].map((data) => admitsEither(data))).toEqual([
    true,
    true,
    false,
  ])
})

test('output names differ even on a disk that ignores case and the spelling of accents', () => {
  const files = ['a/w9.pdf', 'b/W9.jpg', 'w9-2.png', 'é.pdf', 'e\u0301.pdf', 'v1.2.pdf']
  expect(outputNames(files)).toEqual(['w9', 'W9-3', 'w9-2', 'é', 'e\u0301-2', 'v1.2'])
})

test('a file that is no PDF or picture by its name leaves the plain output name to one that is', () => {
  expect(outputNames(['order', 'order.docx', 'order.pdf'])).toEqual(['order-2', 'order-3', 'order'])
})

const invoices = [
  { ...resultOf('a.pdf', { Total: '5' }), tables: [tableWith(['Item', 'Qty'], [['=Bolts', '007']])] },
  {
    ...resultOf('b.pdf', { Total: '9' }),
    tables: [tableWith(['Page', '', 'Item'], [['4', 'x', 'Glue']]), tableWith(['ITEM', 'qty'], [['Nuts', '2']])],
  },
]

test('JSON keeps tables, unclaimed writing and normalized values', async () => {
  const fields = [fieldOf('Total', '1.234,50', { normalized: '1234.50' })]
  const result = { ...invoices[1], fields, unclaimed: [{ text: 'Paid', page: 1, box: fields[0].box }] }
  expect(JSON.parse(await textOf([result], 'json'))).toEqual(result)
})

test('XLSX gives all tables one sheet, after the fields if there are any', async () => {
  const workbookOf = async (results) => readWorkbook(Buffer.from(await exportResults(results, 'xlsx')))
  const [forms, ...tables] = await workbookOf(invoices)
  expect(forms).toMatchObject({ sheet: 'Forms', data: { length: 3 } })
  expect(tables.map(({ sheet, data }) => [sheet, ...data.map((row) => row.join('|'))])).toEqual([
    [
      'Line items',
      'Source file|Page|Item|Qty|Page 2|Column 2',
      'a.pdf|1|=Bolts|007||',
      'b.pdf|1|Nuts|2||',
      'b.pdf|1|Glue||4|x',
    ],
  ])
  expect(await workbookOf(invoices.map((result) => ({ ...result, fields: [] })))).toEqual(tables)
})

test('CSV keeps its shape, and tables go to a second file', async () => {
  const files = await exportFiles(invoices, 'csv', 'out/all.CSV')
  expect(files.map(({ path, bytes }) => [path, ...new TextDecoder().decode(bytes).trim().split('\r\n')])).toEqual([
    ['out/all.CSV', 'Source file,Total', 'a.pdf,5', 'b.pdf,9'],
    [
      'out/all.tables.csv',
      'Source file,Page,Item,Qty,Page 2,Column 2',
      "a.pdf,1,'=Bolts,007,,",
      'b.pdf,1,Nuts,2,,',
      'b.pdf,1,Glue,,4,x',
    ],
  ])
  expect(await exportFiles([resultOf('a.pdf')], 'csv', 'a.csv')).toHaveLength(1)
})

test.each([
  [['25/03/2026', '14/03/2026', '30/01/2026'], new Date('2026-04-03'), 'was read day first'],
  [['03/25/2026', '03/14/2026', '01/30/2026'], new Date('2026-03-04'), 'was read month first'],
  [['25/03/2026', '14/03/2026', '30/01/2026', '01/30/2026'], '03/04/2026', 'stays text'],
  [['25/03/2026', '2026-03-14', '2026-01-30'], '03/04/2026', 'stays text'],
])('in XLSX, 03/04/2026 below %j', async (others, cell, note) => {
  const results = [...others, '03/04/2026'].map((value) => ({
    ...resultOf('a.pdf'),
    ...{ template: 'blank.pdf', kind: 'Orders', fields: [fieldOf('On', value, { expected_data_type: 'date' })] },
  }))
  const [orders, notes] = await readWorkbook(Buffer.from(await exportResults(results, 'xlsx')))
  expect([orders.data.at(-1).at(-1), notes.data.at(-1).at(-1)]).toEqual([cell, expect.stringContaining(note)])
})
