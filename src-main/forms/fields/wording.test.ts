import { expect, test } from 'vitest'
import { answerScore, bareOption, dataTypeOf, isTotalLabel, namesAField, suitsType, tidyLabel } from './wording.ts'

const list = (text) => text.split(' | ')

test.each([
  [
    'date',
    'Date signed | Geburtsdatum | Échéance | FECHA DE EMISIÓN | Data di nascita | Data | Vervaldatum | TT.MM.JJJJ',
  ],
  [
    'currency',
    'Sales tax | Rechnungsbetrag | Prix unitaire | Importe | Prezzo | Preço | Totaal | Total from the account',
  ],
  ['phone', 'Phone number | Telefonnummer | Téléphone | Teléfono | Cellulare | Telemóvel | Telefoonnummer'],
  ['email', 'E-mail address | E-Mail-Adresse | Courriel | Correo electrónico'],
  ['signature', 'Signature | Unterschrift | Firma del titular | Assinatura | Handtekening'],
  ['numeric', 'Tax year | Total number of pages | Kundennummer | Quantité | Nº TVA | Q.TA | Aantal | EIN'],
  ['string', 'Firma | Data source | Ein Kind | Straße, Hausnummer | Hôtel | Update | Prénom'],
  ['string', 'City, state, and ZIP code | PLZ, Ort | Code postal et ville'],
])('labels that ask for a %s', (type, labels) => {
  for (const label of list(labels)) expect([label, dataTypeOf(label, '')]).toEqual([label, type])
})

test.each([
  ['Arrive', '27Mar21', 'date'],
  ['Fee paid on', '3 March 2021', 'date'],
  ['Rent', '1.200,00 €', 'currency'],
  ['Contact', '+49 30 1234567', 'phone'],
  ['Latitude', '59.5946', 'string'],
  ['Reference', '10-11-12', 'string'],
])('%s with %s is a %s', (label, value, type) => {
  expect(dataTypeOf(label, value)).toBe(type)
})

test.each([
  ['date', '03/04/2021 | 3 mai 2021 | May 2021 | 04/21 | 1990 | N/A', '13/13/2021 | 03/0412021 | O3/04/2021'],
  ['currency', '$1,200.50 | 12,- | 0042 | 18%', '1,2O0.50 | 1.200.50 | S12.00'],
  ['phone', '(906) 917-3486 | +49 30 1234 | 555-0100 ext. 12', '(9o6) 917-3486 | 5'],
  ['numeric', '12-3456789 | AB1234', '12O45 | l234 | many'],
  ['email', 'a@example.org', 'a@example | a example.org'],
])('what suits a %s', (type, good, bad) => {
  expect(list(`${good} | ${bad}`).filter((value) => suitsType(type, value))).toEqual(list(good))
})

test.each([
  ['1 Name (as shown on your tax return). Name is required on this line; do not leave it blank.', 'Name'],
  ['5 Address (number, street, and apt. or suite no.) See instructions.', 'Address'],
  ['Residence address. Do not use a P.O. box.', 'Residence address'],
  ['Account number (see instructions', 'Account number'],
  ['Are you insured? If so, name the insurer below', 'Are you insured?'],
  ['Beruf (bitte genau angeben): ....', 'Beruf'],
  ['Date of birth (MM-DD-YYYY) (see instructions)', 'Date of birth (MM-DD-YYYY)'],
  ['Name (Last, First):', 'Name (Last, First)'],
  ['Apt. Number or Suite of the Building', 'Apt. Number or Suite of the Building'],
  ['U.S. Social Security Number if any', 'U.S. Social Security Number if any'],
  ['(if you have more than one)', '(if you have more than one)'],
  ['30 Days', '30 Days'],
  ['8A.E-MAIL (If applicable)', 'E-MAIL'],
])('%j is labelled %j', (text, label) => {
  expect(tidyLabel(text)).toBe(label)
})

test('tells the lines under a list from its items', () => {
  const totals = list(
    'Sub-Total | Sales tax (8.5%) | BALANCE DUE: | Shipping & handling | Zwischensumme | zzgl. 19% MwSt. | Net à payer | Total TTC | Base imponible | Imposta IVA | Desconto | Te betalen',
  )
  const items = list(
    'Tax return preparation | Delivery van hire | Total care tooth paste 75 ml | Chocolate bar | Oil change',
  )
  expect([...totals, ...items].filter(isTotalLabel)).toEqual(totals)
})

test('knows a form’s own words in each language, and whole words only', () => {
  const labels = list('Geburtsort | Prénom | Dirección | Città | Endereço | Achternaam | Zip code')
  expect([...labels, ...list('Newport | Statesman | Nomura')].filter(namesAField)).toEqual(labels)
  for (const label of labels) expect(answerScore(label)).toBeLessThan(-1)
  for (const half of ['Here', 'Firme aquí']) expect(answerScore(half)).toBeLessThan(-1)
  for (const name of ['Ana de la Cruz', 'Hereford']) expect(answerScore(name)).toBe(0)
  expect(answerScore('12,50 €')).toBeGreaterThan(0)
  expect(list('Nein | Sí | Não (ver 3) | Oui | Nobody').map(bareOption)).toEqual([
    'Nein',
    'Sí',
    'Não',
    'Oui',
    undefined,
  ])
})
