import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Papa from 'papaparse'
import { readSheet } from 'read-excel-file/node'
import { expect, test } from 'vitest'
import { cliWith } from './support/cli.ts'
import { answers, drawOrderForm } from './support/drawn-form.ts'
import { scratchFolder, writeFiles } from './support/scratch.ts'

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

test('several files print one list, even when one is missing', async () => {
  const { botyard } = await cliWith()
  const folder = scratchFolder({ 'z.pdf': filled, 'a.pdf': blank })
  const run = await botyard('forms', 'extract', ...['z.pdf', 'gone.pdf', 'a.pdf'].map((name) => join(folder, name)))
  expect(run.status).toBe(2)
  expect(run.json().map(({ source }) => source)).toEqual(['z.pdf', 'a.pdf'])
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
  const byName = ['forms', 'extract', folder, '--template', 'Purchase order', '--format']
  const [csv] = await Promise.all([botyard(...byName, 'csv'), botyard(...byName, 'xlsx', '--out', folder)])
  expect(Papa.parse(csv.stdout, { header: true, skipEmptyLines: true }).data).toMatchObject([
    { 'Source file': 'blank.pdf', Buyer: '', Express_delivery: 'FALSE' },
    { 'Source file': 'order.pdf', Buyer: answers.Company_name, Express_delivery: 'TRUE' },
  ])
  const [columns, , row] = await readSheet(join(folder, 'forms.xlsx'))
  expect(row[columns.indexOf('Account_number')]).toBe('004721')
})

test('a model is used only when it is named, and what goes where is said first', async () => {
  const { botyard, server } = await cliWith(() => ({ text: '{"fields":[{"id":1,"name":"Buyer"}]}' }))
  const file = join(scratchFolder({ 'order.pdf': filled }), 'order.pdf')
  expect((await botyard('forms', 'extract', file)).status).toBe(0)
  expect(server.wire).toEqual([])

  const run = await botyard('forms', 'extract', file, '--model', 'anthropic/scripted')
  expect(run.stderr.split('\n')[0]).toContain(`a picture of each page, go to anthropic/scripted at ${server.url}`)
  expect(valueOf(run.json(), 'Buyer')).toBe(answers.Company_name)
})

test.each([
  [[], 'There are no forms in'],
  [['a.pdf', '--format', 'doc'], 'json, csv, xlsx, schema'],
  [['a.pdf', '--template', 'order'], 'There is no template named "order"'],
  [['a.pdf', '--model', 'opnai/x'], 'Did you mean "openai"?'],
])('a wrong call exits with 2 and says why: %j', async (args, cause) => {
  const { botyard } = await cliWith()
  const run = await botyard('forms', 'extract', scratchFolder(), ...args)
  expect(run).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(cause) })
})

test('the library reads a form, by a template too, and rejects with a coded error', async () => {
  const { extractForm, BotyardError } = await import('../out/main/index.js')
  const home = scratchFolder({ 'blank.pdf': blank, 'order.pdf': filled, 'notes.pdf': 'Plain text' })
  const template = await extractForm(join(home, 'blank.pdf'), { home })
  const result = await extractForm(join(home, 'order.pdf'), { home, template })
  expect(result.template).toBe('blank.pdf')
  expect(valueOf(result, 'Order_date')).toBe(answers.Order_date)
  const error = await extractForm(join(home, 'notes.pdf'), { home }).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(BotyardError)
  expect(error.code).toBe('wrong-type')
})
