import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fieldOf, resultOf, tableWith } from '../../e2e/support/form-results.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { FormTemplates } from './templates.ts'
import { UserFiles } from '../workspace/user-files.ts'

const order = resultOf('order.pdf', { Company: 'Northfield', Express: true })

function open(files = {}) {
  const home = scratchFolder(files)
  return { home, templates: new FormTemplates(join(home, 'saved'), new UserFiles(join(home, 'trash'))) }
}

test('a template is saved without its values, replaced and removed, and what it was goes to the trash', async () => {
  const { home, templates } = open()
  const name = '../Orders: 2026'
  await templates.save(name, resultOf('old.pdf', { Town: '' }))
  await templates.save(name, {
    ...order,
    fields: order.fields.map((field) => ({ ...field, read_by: 'user', normalized: '2026-03-14' })),
    tables: [tableWith(['Item'], [['Bolts']])],
    unclaimed: [{ text: 'Urgent', page: 1, box: order.fields[0].box }],
  })

  expect((await templates.list()).items).toEqual([{ name, source: 'order.pdf', fieldCount: 2 }])
  expect((await templates.load(name)).fields.map(({ value }) => value)).toEqual(['', false])
  expect(readFileSync(join(home, 'saved', 'orders-2026.json'), 'utf8')).not.toMatch(
    /Northfield|read_by|03-14|Bolts|Urgent/,
  )
  await templates.remove(name)
  expect((await templates.list()).items).toEqual([])
  expect(readdirSync(join(home, 'trash'))).toHaveLength(2)
})

test("a newer Botyard's template is neither used nor replaced", async () => {
  const newer = '{"version":99,"shapes":[]}'
  const { home, templates } = open({ 'saved/order.json': newer })
  for (const use of [
    () => templates.load('order'),
    () => templates.save('order', order),
    () => templates.remove('order'),
  ]) {
    await expect(use()).rejects.toMatchObject({ code: 'newer-format' })
  }
  expect(readFileSync(join(home, 'saved', 'order.json'), 'utf8')).toBe(newer)
})

test('a result that Notepad saved is a template, by its path or once it is copied into the workspace', async () => {
  const text = `\uFEFF${JSON.stringify(order, null, 2).replaceAll('\n', '\r\n')}`
  const { home, templates } = open({ 'saved/My order.json': text })
  expect(await templates.find(join(home, 'saved', 'My order.json'))).toEqual({ ...order, kind: 'My order' })
  expect(await templates.find((await templates.list()).items[0].name)).toEqual({ ...order, kind: 'My order' })
  await expect(templates.find('My ordre')).rejects.toMatchObject({ hint: expect.stringContaining('My order') })
})

test.each([
  ['{"source":', 'is not JSON'],
  [[order, order], 'a list of 2 forms'],
  [{ ...order, pages: undefined }, 'lacks "pages"'],
  [{ ...order, fields: [] }, 'no fields'],
  [{ ...order, fields: [fieldOf('A', ''), fieldOf('A', '')] }, 'Two fields are named "A"'],
  [{ ...order, fields: [fieldOf('A', '', { page: 2 })] }, 'on page 2 of 1'],
  [{ ...order, fields: [fieldOf('A', '', { box: undefined })] }, '"fields[0].box" is missing'],
])('a file that cannot be a template is refused with the cause (%#)', async (content, cause) => {
  const { templates } = open({ 'saved/bad.json': typeof content === 'string' ? content : JSON.stringify(content) })
  await expect(templates.load('bad')).rejects.toThrow(cause)
})
