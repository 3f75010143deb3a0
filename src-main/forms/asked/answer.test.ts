import { expect, test } from 'vitest'
import { fieldOf, resultOf, tableWith } from '../../../e2e/support/form-results.ts'
import { linesOf } from '../../../e2e/support/text-lines.ts'
import { isDoubtful } from '../../contract/forms.ts'
import { parseAsked } from '../common/asking.ts'
import { completed } from '../common/rules.ts'
import { answered } from './answer.ts'
import { askModel } from './ask-model.ts'

const ask = (words, page, read = resultOf('a.pdf')) => completed(answered(read, [linesOf(page)], parseAsked(words)))
const shown = ({ fields }) => fields.map((field) => (field.normalized ?? field.value) + (isDoubtful(field) ? '?' : ''))

test.each([
  [
    'a due date and a net total that come first',
    `Due date: 30/04/2026      Order no: 7781
     Invoice #A-1042           Issued: 31/03/2026
     Total                     £1,000.00
     VAT 20%                   £200.00
     Amount due                £1,200.00`,
    ['A-1042', '2026-03-31', '1200.00'],
  ],
  [
    'headings over their values',
    `Kundennummer      Rechnungs-Nr.      Lieferdatum      Datum
     55012             RE-2026/118        01.03.2026       04.03.2026

     Summe netto                          1.050,00 €
     zzgl. 19 % MwSt.                       199,50 €
     Gesamtbetrag inkl. MwSt.             1.249,50 €`,
    ['RE-2026/118', '2026-03-04', '1249.50'],
  ],
  [
    'a number and a date in one sentence',
    `Facture n° FA0093 du 12 février 2026

     Total HT        1 500,00 €
     TVA 20 %          300,00 €
     Total TTC       1 800,00 €`,
    ['FA0093', '2026-02-12?', '1800.00'],
  ],
  [
    'a series before the number, and a column named Total',
    `Fatura N.º FT 2026/14      Data: 2026-05-07

     Artigo          Total
     Porta           80,00
     Janela          20,00

     Total           100,00`,
    ['FT 2026/14', '2026-05-07', '100.00'],
  ],
  [
    'a receipt with cash and change, and no number',
    `Austin, TX 73301
     03/04/2026 13:59
     SUBTOTAL        $11.70
     TAX             $1.17
     TOTAL           $12.87
     CASH            $20.00
     CHANGE          $7.13`,
    ['?', '2026-03-04', '12.87'],
  ],
  ['a credit note', 'Credit note no. 88\nDate: 5 May 2026\nTotal     -12.50', ['88', '2026-05-05', '-12.50']],
])('the number, date and total are found with %s', (_, page, expected) => {
  expect(shown(ask('Invoice number, Date, Total', page.replace(/^ {5}/gm, '')))).toEqual(expected)
})

test('two values with the same label leave the answer doubtful', () => {
  expect(shown(ask('Date', 'Date: 13/01/2026\n\nDate: 14/02/2026'))).toEqual(['2026-01-13?'])
})

test('the fields are exactly those asked for, in any language, each with its place', () => {
  const result = ask('Rechnungsnummer; Vehicle, vehicle, Colour', 'Invoice No: 77\nVehicle: Blue van')
  expect(result.fields).toMatchObject([
    { label: 'Rechnungsnummer', value: '77' },
    { label: 'Vehicle', value: 'Blue van', page: 1 },
    { label: 'Colour', value: '', confidence: 0 },
  ])
  const { x, y, width } = result.fields[1].box
  expect([x, x + width, y].map((share) => Math.round(share * 100))).toEqual([7, 14, 2])
})

test("a form's own field answers for its label, and lists are kept only when asked for", () => {
  const tables = [tableWith(['Menge', 'Bezeichnung', 'Gesamtpreis'], [['2', 'Leim', '9,00']])]
  const read = { ...resultOf('a.pdf'), fields: [fieldOf('Express', true), fieldOf('Town', 'Leeds')], tables }
  expect(ask('Express', '', read)).toMatchObject({ fields: [{ value: true, expected_data_type: 'boolean' }] })
  expect(ask('Express', '', read).tables).toBeUndefined()
  expect(ask('invoice', '', read).tables[0].columns).toEqual(['Quantity', 'Description', 'Amount'])
})

test.each(['', ' , ;', 'a,'.repeat(9) + 'x'.repeat(201)])('asking for %j is refused', (words) => {
  expect(() => parseAsked(words)).toThrow(/field/)
})

test("a model's value is sure only where the page has it whole", async () => {
  const page = 'Our code for this is K-2044\nWe charge 118.00 in all'
  const fields = [
    { id: 1, value: 'k-2044' },
    { id: 2, value: '18.00' },
  ]
  const model = { reply: async () => ({ message: { text: JSON.stringify({ fields }) } }) }
  const result = await askModel(ask('Reference, Fee', page), [linesOf(page)], model, new AbortController().signal)
  expect(shown(result)).toEqual(['K-2044', '18.00?'])
  expect(result.fields[0]).toMatchObject({ read_by: 'model', box: { height: expect.closeTo(0.014, 2) } })
})
