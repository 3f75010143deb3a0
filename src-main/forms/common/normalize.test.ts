import { expect, test } from 'vitest'
import { dataTypeOf } from './data-types.ts'
import { withNormalized } from './normalize.ts'

const place = { confidence: 99, page: 1, box: { x: 0, y: 0, width: 1, height: 1 } }
const field = (label, value, more = {}) => ({
  ...place,
  name: label,
  label,
  value,
  expected_data_type: dataTypeOf(label, value),
  expected_length: null,
  ...more,
})
const read = (fields, tables?) => withNormalized({ version: 1, source: 'a.pdf', pages: [], fields, tables }, 2026)
const first = (...fields) => read(fields).fields[0].normalized

test.each([
  ['25/12/2020', '2020-12-25'],
  ['12-25-2020', '2020-12-25'],
  ['2020-03-04', '2020-03-04'],
  ['4.4.2020', '2020-04-04'],
  ['9 / 14 / 19', '2019-09-14'],
  ['14.9.98', '1998-09-14'],
  ['25122020', '2020-12-25'],
  ['6/13/2019 1:59 PM', '2019-06-13'],
  ['Tuesday, March 3rd, 2020', '2020-03-03'],
  ['Mar 4, 2020', '2020-03-04'],
  ['27Mar21', '2021-03-27'],
  ['Sept. 5 2021', '2021-09-05'],
  ['3. März 2021', '2021-03-03'],
  ['1er AOUT 2021', '2021-08-01'],
  ['mar. 2 févr. 2021', '2021-02-02'],
  ['5 de diciembre de 2021', '2021-12-05'],
  ['7 giu 2021', '2021-06-07'],
  ['9 de outubro de 2021', '2021-10-09'],
  ['2 mrt 2021', '2021-03-02'],
  ['29 Feb 2020', '2020-02-29'],
  ['29 Feb 2021', undefined],
  ['31/04/2021', undefined],
  ['03/04/2021', undefined],
  ['03.04.2021', undefined],
  ['25/12/45', undefined],
  ['5 jui 2021', undefined],
  ['March 2021', undefined],
  ['', undefined],
])('the date %j alone is %s', (value, expected) => {
  expect(first(field('Date', value))).toBe(expected)
})

test.each([
  ['$1,234.50', '1234.50'],
  ['1.234,50 €', '1234.50'],
  ['1 234,50 EUR', '1234.50'],
  ["CHF 1'234.50", '1234.50'],
  ['₹ 6,54,321.00', '654321.00'],
  ['Rs. 500', '500'],
  ['R$ 1.234.567', '1234567'],
  ['($1,234.50)', '-1234.50'],
  ['1.234,50-', '-1234.50'],
  ['−€5,5', '-5.5'],
  ['12,-', '12.00'],
  ['$.75', '0.75'],
  ['0,125', '0.125'],
  ['$2,500', '2500'],
  ['$2.500', undefined],
  ['2,500 €', undefined],
  ['1,234', undefined],
  ['1.234', undefined],
  ['12,34,56', undefined],
  ['12 50', undefined],
  ['(12.50', undefined],
  ['00123', undefined],
  ['18%', undefined],
  ['1O.50', undefined],
])('the amount %j alone is %s', (value, expected) => {
  expect(first(field('Total', value))).toBe(expected)
})

test('takes the day order from other dates, from labels, and from a decimal comma', () => {
  const date = field('Date', '03/04/2021')
  expect(first(date, field('Due', '25/04/2021'))).toBe('2021-04-03')
  expect(first(date, field('Due', '04/25/2021'))).toBe('2021-03-04')
  expect(first(date, field('Signed (MM-DD-YYYY)', ''))).toBe('2021-03-04')
  expect(first(field('Datum (TT.MM.JJJJ)', '03.04.2021'), field('Date (mm/dd/yyyy)', ''))).toBe('2021-04-03')
  expect(first(field('Date (YY-MM-DD)', '21-04-03'))).toBe('2021-04-03')
  expect(first(field('Datum', '03.04.2021'), field('Summe', '12,50'))).toBe('2021-04-03')
})

test('leaves a date out when the evidence conflicts, is doubtful or says nothing', () => {
  const date = field('Date', '03/04/2021')
  expect(first(date, field('From', '25/04/2021'), field('To', '04/26/2021'))).toBeUndefined()
  expect(first(date, field('Due', '25/04/2021', { confidence: 40 }))).toBeUndefined()
  expect(first(date, field('Due', '2021-04-25'), field('Sent', '25 April 2021'))).toBeUndefined()
  expect(first(field('Date', '25-04-21'), field('Due', '2021-04-25'))).toBeUndefined()
  expect(first(field('Date (MM-DD-YYYY)', '25-04-2021'))).toBeUndefined()
  expect(first(field('Date (MM-DD-YYYY)', '03-04-2021'), field('Due', '25-04-2021'))).toBeUndefined()
})

test('nobody is born in the future', () => {
  expect(first(field('Date of birth', '25/12/31'))).toBe('1931-12-25')
  expect(first(field('Expiry date', '25/12/31'))).toBe('2031-12-25')
})

test('takes the decimal mark from other amounts, unless they disagree', () => {
  const total = field('Total', '1.234')
  expect(first(total, field('Tax', '12,50'))).toBe('1234')
  expect(first(total, field('Tax', '12.50'))).toBe('1.234')
  expect(first(total, field('Tax', '12.50'), field('Fee', '3,20'))).toBeUndefined()
})

test.each([
  ['Phone', '10.11.2012'],
  ['Invoice number', '2021-03-04'],
  ['Tax ID', '123456789'],
  ['Nº TVA', '123456'],
  ['Steuernummer', '12345'],
  ['Code', '10.25'],
  ['Anything', '20210304'],
])('%s %s is no date or amount', (label, value) => {
  expect(first(field(label, value))).toBeUndefined()
})

test('cells count as evidence and gain values, and a stale value goes', () => {
  const row = ['10.01', '25/04/2021', '1.200', '3,50'].map((value) => ({ ...place, value }))
  const fields = [field('Date', '03/04/2021'), field('Total', 'unknown', { normalized: '5' })]
  const result = read(fields, [{ page: 1, columns: ['Art.-Nr.', '', 'Preis', ''], rows: [row] }])
  expect(result.tables[0].rows[0].map((cell) => cell.normalized)).toEqual([undefined, '2021-04-25', '1200', '3.50'])
  expect(result.fields[0].normalized).toBe('2021-04-03')
  expect(result.fields[1]).not.toHaveProperty('normalized')
  expect(fields[1].normalized).toBe('5')
})
