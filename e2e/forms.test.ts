import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PDFDocument } from '@cantoo/pdf-lib'
import { readSheet } from 'read-excel-file/node'
import { expect, test } from 'vitest'
import { cliWith } from './support/cli.ts'
import { answers, drawInvoice, drawOrderForm, orderFrom, pileOf } from './support/drawn-form.ts'
import { contentOf, scratchFolder, writeFiles } from './support/scratch.ts'

const blank = await drawOrderForm()
const filled = await drawOrderForm(answers)
const valueOf = ({ fields }, wanted) => fields.find(({ name }) => name === wanted)?.value
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'))

test('a folder gives a file for each form, and a bad file fails alone', async () => {
  const { botyard } = await cliWith()
  const folder = scratchFolder({ 'a/broken.pdf': '%PDF-1.7', 'a/order.pdf': filled, 'b/order.pdf': blank })
  const out = join(scratchFolder(), 'new', 'results')
  const run = await botyard('forms', 'extract', folder, '--out', out)

  expect(run).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(/Error: broken\.pdf .*damaged/) })
  expect(readdirSync(out).sort()).toEqual(['order-2.json', 'order.json'])
  expect(valueOf(readJson(out, 'order.json'), 'Company_name')).toBe(answers.Company_name)
  expect(readJson(out, 'order-2.json').source).toBe(join(folder, 'b', 'order.pdf'))
})

test('a Word file is reported and fails, and other files are named and do not', async () => {
  const { botyard } = await cliWith()
  const folder = scratchFolder({ 'order.dat': filled, 'order.answers.json': '{}', 'Thumbs.db': '\0' })
  const out = scratchFolder()
  const first = await botyard('forms', 'extract', folder, '--out', out)
  expect(first).toMatchObject({ status: 0, stderr: expect.stringContaining('order.answers.json, Thumbs.db.') })
  expect(readdirSync(out)).toEqual(['order.json'])

  const second = await botyard('forms', 'extract', scratchFolder({ 'letter.docx': 'PK' }))
  expect(second).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/letter\.docx is a word.*Save it as a PDF/s),
  })
})

test('several files print one list, even when one is missing, and the default model gets nothing', async () => {
  const { botyard, server } = await cliWith()
  const folder = scratchFolder({ 'z.pdf': filled, 'a.pdf': blank })
  const run = await botyard('forms', 'extract', ...['z.pdf', 'gone.pdf', 'a.pdf'].map((name) => join(folder, name)))
  expect(run.status).toBe(2)
  expect(run.json().map(({ source }) => source)).toEqual(['z.pdf', 'a.pdf'])
  expect(server.wire).toEqual([])
})

test('a corrected result is a template: it names the columns, and is never overwritten', async () => {
  const { botyard } = await cliWith()
  const folder = scratchFolder({ 'blank.pdf': blank, 'order.pdf': filled })
  const first = await botyard('forms', 'extract', join(folder, 'blank.pdf'))
  const corrected = first.stdout.replace('"Company_name"', '"Buyer"')
  writeFiles(folder, { 'order.json': corrected })
  const template = join(folder, 'order.json')

  await botyard('forms', 'extract', join(folder, 'order.pdf'), '--template', template, '--out', folder)
  expect(readFileSync(template, 'utf8')).toBe(corrected)
  expect(valueOf(readJson(folder, 'order-2.json'), 'Buyer')).toBe(answers.Company_name)

  await botyard('forms', 'templates', 'save', 'Purchase order', template)
  await botyard('forms', 'extract', folder, '--template', 'Purchase order', '--format', 'xlsx', '--out', folder)
  const [columns, ...rows] = await readSheet(join(folder, 'forms.xlsx'))
  expect(rows.map((row) => Object.fromEntries(row.map((cell, index) => [columns[index], cell])))).toMatchObject([
    { 'Source file': 'blank.pdf', 'Express delivery': false },
    { 'Source file': 'order.pdf', Buyer: answers.Company_name, 'Account number': '004721', 'Express delivery': true },
  ])
})

test('a pile gives a result for each document, by the template that fits, and accounts for every page', async () => {
  const { botyard } = await cliWith()
  const pile = await pileOf(filled, undefined, await drawInvoice('A-1', '$5.00'), await orderFrom('Oakline'), filled)
  const folder = scratchFolder({ 'blank.pdf': blank, 'pile.pdf': pile })
  await botyard('forms', 'extract', join(folder, 'blank.pdf'), '--out', folder)
  await botyard('forms', 'templates', 'save', 'Order', join(folder, 'blank.json'))
  const run = await botyard('forms', 'extract', join(folder, 'pile.pdf'), '--template', 'auto', '--out', folder)

  const results = ['pile', 'pile-2', 'pile-3', 'pile-4'].map((name) => readJson(folder, `${name}.json`))
  expect(results).toMatchObject([
    { source_pages: [1, 1], blank_pages: [2], kind: 'Order' },
    { source_pages: [3, 3], kind: 'Layout 1' },
    { source_pages: [4, 4], kind: 'Order' },
    { source_pages: [5, 5], kind: 'Order' },
  ])
  expect(valueOf(results[2], 'Company_name')).toBe('Oakline')
  expect(run.stderr).toMatch(/page 5 has the same values as .*page 1\./)
})

test('--fields gives exactly those, also through the library and as a fillable PDF', async () => {
  const { botyard, home } = await cliWith()
  const folder = scratchFolder({
    'bills.pdf': await pileOf(await drawInvoice('A-1', '$5.00'), await drawInvoice('A-2', '-12.50')),
  })
  const [file, fields] = [join(folder, 'bills.pdf'), 'Invoice number, Total, IBAN']
  const run = await botyard('forms', 'extract', file, '--fields', fields, '--format', 'csv')
  expect(run.stdout.trim().split('\r\n').slice(1)).toEqual(['bills.pdf,1,A-1,$5.00,', 'bills.pdf,2,A-2,-12.50,'])
  expect(run.stderr).toContain('2 doubtful values are unchecked.')

  const { extractDocuments } = await import('../out/main/index.js')
  const [, second] = await extractDocuments(file, { home, fields: ['Date'] })
  expect(second.fields).toMatchObject([{ label: 'Date', normalized: '2026-03-14' }])

  await botyard('forms', 'extract', file, '--fields', fields, '--format', 'pdf', '--out', folder)
  expect(readdirSync(folder).sort()).toEqual(['bills-2.pdf', 'bills-3.pdf', 'bills.pdf'])
  const form = (await PDFDocument.load(readFileSync(join(folder, 'bills-3.pdf')))).getForm()
  expect(form.getTextField('Total').getText()).toBe('-12.50')
})

test("a file of the user's that an output replaces goes to the trash", async () => {
  const { botyard, home } = await cliWith()
  const folder = scratchFolder({ 'order.pdf': filled, 'order.csv': 'mine' })
  const extract = () => botyard('forms', 'extract', join(folder, 'order.pdf'), '--format', 'csv', '--out', folder)
  expect((await extract()).stderr).toContain(`The old file is in the trash: ${join(home, 'trash')}`)
  expect(readFileSync(join(folder, 'order.csv'), 'utf8')).toContain(answers.Company_name)
  expect((await extract()).stderr).not.toContain('trash')
  expect(Object.values(contentOf(join(home, 'trash')))).toEqual(['mine'])
})

test('with a model, what goes where is said first', async () => {
  const { botyard, server } = await cliWith(() => ({ text: '{"fields":[{"id":1,"name":"Buyer"}]}' }))
  const file = join(scratchFolder({ 'order.pdf': filled }), 'order.pdf')
  const run = await botyard('forms', 'extract', file, '--model', 'anthropic/scripted')
  expect(run.stderr.split('\n')[0]).toContain(`a picture of each page, go to anthropic/scripted at ${server.url}`)
  expect(valueOf(run.json(), 'Buyer')).toBe(answers.Company_name)
})

test.each([
  [[], 'There are no forms in'],
  [['a.pdf', '--format', 'doc'], 'json, csv, xlsx, pdf, schema'],
  [['a.pdf', '--format', 'pdf'], 'Name a folder with --out'],
  [['a.pdf', '--fields', ' , '], 'No field was asked for'],
  [['a.pdf', '--template', 'order'], 'There is no template named "order"'],
  [['a.pdf', '--model', 'opnai/x'], 'Did you mean "openai"?'],
])('a wrong call exits with 2 and says why: %j', async (args, cause) => {
  const { botyard } = await cliWith()
  const run = await botyard('forms', 'extract', scratchFolder(), ...args)
  expect(run).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) })
})

test('the library reads a form, and rejects with a coded error', async () => {
  const { extractFormFields, BotyardError } = await import('../out/main/index.js')
  const home = scratchFolder({ 'order.pdf': filled })
  const result = await extractFormFields(join(home, 'order.pdf'), { home })
  expect(valueOf(result, 'Order_date')).toBe(answers.Order_date)
  const template = { ...result, fields: [] }
  const error = await extractFormFields(join(home, 'order.pdf'), { home, template }).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(BotyardError)
  expect(error.code).toBe('bad-template')
})
