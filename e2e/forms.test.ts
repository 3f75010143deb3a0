import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readSheet } from 'read-excel-file/node'
import { expect, test } from 'vitest'
import { cliWith } from './support/cli.ts'
import { answers, drawOrderForm } from './support/drawn-form.ts'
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
    { 'Source file': 'blank.pdf', Express_delivery: false },
    { 'Source file': 'order.pdf', Buyer: answers.Company_name, Account_number: '004721', Express_delivery: true },
  ])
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
  [['a.pdf', '--format', 'doc'], 'json, csv, xlsx, schema'],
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
