import { readFile } from 'node:fs/promises'
import { PDFDocument } from '@cantoo/pdf-lib'
import Papa from 'papaparse'
import { readSheet } from 'read-excel-file/node'
import { orderFrom } from '../support/drawn-form.ts'
import {
  button,
  choose,
  dropForms,
  exportTo,
  fieldRow,
  fileRow,
  openForm,
  putFiles,
  valueOf,
} from '../support/forms-screen.ts'
import { answerOpenDialog, answerQuestions, answerSaveDialog } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, test } from '../support/window.ts'

async function drawAnotherForm() {
  const document = await PDFDocument.create()
  const page = document.addPage([612, 792])
  page.drawText('Visitor number:', { x: 60, y: 400, size: 11 })
  page.drawLine({ start: { x: 150, y: 398 }, end: { x: 400, y: 398 }, thickness: 0.7 })
  return Buffer.from(await document.save())
}

test('a template gives copies one table and keeps their corrections, and it all exports', async ({
  workspace,
  launch,
}) => {
  const pathOf = await putFiles(workspace, {
    'first.pdf': await orderFrom('Northfield Supplies'),
    'second.pdf': await orderFrom('Oakline Joinery'),
    'visit.pdf': await drawAnotherForm(),
    'later/second.pdf': await orderFrom('Tidewater Freight'),
    'out/first.json': 'mine',
  })
  const launched = await launch()
  const { app, page } = launched
  await dropForms(page, pathOf('first.pdf'), pathOf('second.pdf'), pathOf('visit.pdf'))

  await openForm(page, 'second.pdf')
  await valueOf(page, 'Company name').fill('=Oakline')
  await valueOf(page, 'Delivery address').fill('480 Foundry Road')
  await openForm(page, 'first.pdf')
  await fieldRow(page, 'Company name').getByLabel('Name').fill('Buyer')
  await valueOf(page, 'Delivery address').click()
  await button(page, 'Delete this field').click()
  await choose(page, 'Template', 'Save as a template')
  await page.getByLabel('Template name').fill('Orders')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog')).toContainText('2 values that you checked or corrected will be carried over')
  await checkScreen(page, 'forms-template')
  await button(page, 'Read 1 form').click()

  await expect(fileRow(page, 'second.pdf')).toContainText('1 correction set aside')
  await page.getByRole('gridcell', { name: '=Oakline' }).click()
  await expect(valueOf(page, 'Buyer')).toBeFocused()
  await expect(page.getByRole('alert')).toContainText('Delivery address: “480 Foundry Road”')
  await checkState(page, 'forms-set-aside')
  await button(page, 'Previous reading').click()
  await expect(valueOf(page, 'Delivery address')).toHaveValue('480 Foundry Road')
  await choose(page, 'More for this form', 'Switch to the previous reading')
  await expect(valueOf(page, 'Buyer')).toHaveValue('=Oakline')

  await openForm(page, 'visit.pdf')
  await choose(page, 'Template', 'Read with a template')
  await button(page, 'Read 1 form').click()
  await expect(fileRow(page, 'visit.pdf')).toContainText('Does not fit the template')

  await dropForms(page, pathOf('later'))
  await expect(valueOf(page, 'Buyer')).toHaveValue('Tidewater Freight')
  const one = JSON.parse(String(await exportTo(launched, pathOf('out/one.json'), 'JSON…', 'This form')))
  expect(one.fields).toContainEqual(expect.objectContaining({ name: 'Buyer', value: 'Tidewater Freight' }))

  await choose(page, 'Export', 'JSON Schema')
  const preview = page.getByRole('region', { name: 'Preview of the form' })
  await expect(preview.getByLabel('Order date')).toHaveAttribute('type', 'date')
  await expect(preview.getByRole('checkbox', { name: 'Gift wrapping' })).toBeVisible()
  await checkScreen(page, 'forms-schema')
  await answerSaveDialog(app, pathOf('out/order.schema.json'))
  await button(page, 'Export…').click()
  await expect(page.getByText('Exported to order.schema.json')).toBeVisible()
  expect(JSON.parse(await readFile(pathOf('out/order.schema.json'), 'utf8')).properties.Buyer.type).toBe('string')

  await page.getByRole('button', { name: 'Table of results' }).click()
  await expect(page.getByRole('grid').getByRole('row')).toHaveCount(4)
  await checkScreen(page, 'forms-table')
  const group = 'These 3 forms'
  const [header, ...rows] = await readSheet(await exportTo(launched, pathOf('out/all.xlsx'), 'Excel', group))
  const column = (name) => rows.map((row) => row[header.indexOf(name)])
  expect(column('Buyer')).toEqual(['Tidewater Freight', 'Northfield Supplies', '=Oakline'])
  expect(column('Account number')).toEqual(['004721', '004721', '004721'])
  const csv = Papa.parse(String(await exportTo(launched, pathOf('out/all.csv'), 'CSV', group)), {
    skipEmptyLines: true,
  })
  expect(csv.data).toHaveLength(4)
  expect(csv.data[0]).toHaveLength(header.length)

  await answerOpenDialog(app, pathOf('out'))
  const asked = await answerQuestions(app, 'cancel')
  await choose(page, 'Export', 'JSON…')
  await expect.poll(asked).toEqual([expect.stringContaining('first.json')])
  expect(await readFile(pathOf('out/first.json'), 'utf8')).toBe('mine')
  await answerQuestions(app, 'yes')
  await choose(page, 'Export', 'JSON…')
  await expect(page.getByText('Exported to out')).toBeVisible()
  expect(await readFile(pathOf('out/second.json'), 'utf8')).toContain('Tidewater')
  expect(await readFile(pathOf('out/second-2.json'), 'utf8')).toContain('=Oakline')

  await answerSaveDialog(app, pathOf('missing/all.csv'))
  await choose(page, 'Export', 'CSV')
  await expect(page.getByRole('alert')).toContainText('choose another place')

  await choose(page, 'More for all forms', 'Templates')
  await button(page, 'Remove').click()
  await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByRole('dialog')).toContainText('None yet')
})
