import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { drawInvoice, drawOrderForm, orderFrom, pileOf } from '../../../e2e/support/drawn-form.ts'
import { valuesOf } from '../../../e2e/support/form-reading.ts'
import { resultOf } from '../../../e2e/support/form-results.ts'
import { scratchFolder } from '../../../e2e/support/scratch.ts'
import { isDoubtful } from '../../contract/forms.ts'
import { openEngine } from '../../engine.ts'
import { columnChange } from '../columns.ts'
import { DocumentStore, idFrom } from './store.ts'

async function openInbox(files: Record<string, Buffer>) {
  const [engine, folder] = [openEngine(scratchFolder()), scratchFolder(files)]
  onTestFinished(engine.close)
  const [inbox, forms] = [await engine.inbox(), await engine.forms()]
  async function settled() {
    await vi.waitFor(() => expect(inbox.list().filter(({ status }) => status !== 'done')).toEqual([]), 90_000)
    return inbox.list().sort((a, b) => a.sourcePages[0] - b.sourcePages[0])
  }
  function correct(id: string, index: number, value: string) {
    const { result, revision } = inbox.readingOf(id)
    const same = (list = []) => ({ keepFirst: list.length, keepLast: 0, items: [] })
    const items = result.fields.with(index, { ...result.fields[index], value, read_by: 'user' })
    return inbox.save(id, {
      revision,
      fields: { ...same(), items },
      tables: same(result.tables),
      unclaimed: same(result.unclaimed),
    })
  }
  const valuesIn = ({ id }) => valuesOf(inbox.readingOf(id).result)
  return { inbox, forms, settled, correct, valuesIn, pathOf: (name: string) => join(folder, name) }
}

test('a pile becomes documents, which are joined, split and removed with no correction lost', async () => {
  const pile = await pileOf(await orderFrom('Northfield'), undefined, await orderFrom('Oakline'))
  const { inbox, settled, correct, valuesIn, pathOf } = await openInbox({ 'pile.pdf': pile })
  await inbox.add([pathOf('pile.pdf')], { auto: true })
  const [first, second] = await settled()
  expect([first, second]).toMatchObject([{ sourcePages: [1, 1], blankPages: [2] }, { sourcePages: [3, 3] }])
  await correct(second.id, 0, 'Oakline Joinery')

  await inbox.join(first.id)
  expect((await settled()).map(valuesIn)).toMatchObject([
    { Company_name: 'Northfield', Company_name_2: 'Oakline Joinery' },
  ])
  await inbox.split(first.id, 3)
  const parts = await settled()
  expect(parts.map(valuesIn)).toMatchObject([{ Company_name: 'Northfield' }, { Company_name: 'Oakline Joinery' }])
  expect(parts).toMatchObject([
    { sourcePages: [1, 2], leftOverCount: 0 },
    { sourcePages: [3, 3], leftOverCount: 0 },
  ])

  await inbox.remove([parts[1].id])
  expect(await settled()).toHaveLength(1)
  await inbox.undoRemove([parts[1].id])
  expect(await settled()).toEqual(parts)
})

test("a template's columns change in every copy, and it can be used on a form that it does not fit", async () => {
  const pile = await pileOf(
    await orderFrom('Northfield'),
    await drawInvoice('A-1', '$5.00'),
    await orderFrom('Oakline'),
  )
  const { inbox, forms, settled, correct, valuesIn, pathOf } = await openInbox({
    'pile.pdf': pile,
    'blank.pdf': await drawOrderForm(),
  })
  await forms.templates.save('Order', await forms.read(pathOf('blank.pdf')))
  await inbox.add([pathOf('pile.pdf')], { auto: true })
  const [first, invoice, last] = await settled()
  expect([first, invoice, last].map(({ template }) => template)).toEqual(['Order', undefined, 'Order'])
  await correct(last.id, 0, 'Oakline Joinery')

  const template = await forms.templates.load('Order')
  const [company, date] = template.fields
  const columns = [date, { ...company, label: 'Buyer', rules: { one_of: ['Northfield'] } }]
  await inbox.changeCopies('Order', columnChange(template, columns))
  expect(Object.entries(valuesIn(last))).toEqual([
    ['Order_date', '03/14/2026'],
    ['Buyer', 'Oakline Joinery'],
  ])
  expect((await settled()).map(({ doubtfulCount }) => doubtfulCount)).toEqual([0, invoice.doubtfulCount, 1])

  await inbox.readAgain([invoice.id], { template: 'Order', anyway: true })
  expect((await settled())[1]).toMatchObject({ template: 'Order', problem: undefined })
  expect(inbox.readingOf(invoice.id).result.fields.map(isDoubtful)).toEqual(template.fields.map(() => true))
})

test("a large store opens from its index, and still notices another process's changes", async () => {
  const folder = scratchFolder()
  const open = () => DocumentStore.open(folder, async (path) => path)
  const documentOf = (name) => ({
    path: name,
    addedAt: 1,
    revision: 1,
    reading: { result: resultOf(name, { A: '1' }), leftOver: [] },
  })
  const first = await open()
  await first.put(Array.from({ length: 120 }, (_, index) => [idFrom(index), documentOf(`${index}.pdf`)]))
  await first.close()
  expect(existsSync(join(folder, '.index.json'))).toBe(true)

  writeFileSync(
    first.recordOf(idFrom(0)),
    readFileSync(first.recordOf(idFrom(0)), 'utf8').replace('0.pdf', 'edited.pdf'),
  )
  const second = await open()
  expect([second.heads.size, second.heads.get(idFrom(0)).summary.path]).toEqual([120, 'edited.pdf'])
  await first.put([[idFrom('new'), documentOf('new.pdf')]])
  await second.refresh()
  expect(await second.resultsOf([idFrom('new'), idFrom(7)])).toMatchObject([{ source: 'new.pdf' }, { source: '7.pdf' }])
})
