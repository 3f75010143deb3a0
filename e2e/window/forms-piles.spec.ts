import { PDFDocument } from '@cantoo/pdf-lib'
import { readSheet } from 'read-excel-file/node'
import { drawInvoice, orderFrom, pileOf } from '../support/drawn-form.ts'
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
  WHILE_READING,
} from '../support/forms-screen.ts'
import { checkScreen } from '../support/screen-check.ts'
import { expect, test } from '../support/window.ts'

const files = (page) => page.getByRole('listbox', { name: 'Files' }).getByRole('option')

test('a pile is split and sorted, and one layout becomes a template with columns and rules', async ({
  workspace,
  launch,
}) => {
  const [northfield, oakline] = [await orderFrom('Northfield'), await orderFrom('Oakline')]
  const pathOf = await putFiles(workspace, {
    'pile.pdf': await pileOf(northfield, undefined, await drawInvoice('A-1', '$5.00'), oakline, northfield),
  })
  const launched = await launch()
  const { page } = launched
  await dropForms(page, pathOf('pile.pdf'))
  await expect(files(page)).toHaveText([/page 1/, /page 3/, /page 4/, /page 5.*a repeat/], WHILE_READING)

  await openForm(page, 'pile.pdf, page 4')
  await choose(page, 'More for this form', 'Join with the next')
  await expect(fileRow(page, 'pages 4–5')).toContainText('28 fields', WHILE_READING)
  await choose(page, 'More for this form', 'Split')
  await checkScreen(page, 'forms-split')
  await button(page, 'Split').click()
  await expect(fileRow(page, 'page 5')).toContainText('a repeat', WHILE_READING)

  await page.getByRole('button', { name: 'Table of results' }).click()
  await page.getByRole('combobox', { name: 'Forms in the table' }).click()
  await page.getByRole('option', { name: 'Layout 1 (3)' }).click()
  await button(page, 'Make a template…').click()
  await page.getByLabel('Template name').fill('Orders')
  await page.keyboard.press('Enter')
  await button(page, 'Read 2 forms').click()
  await expect(page.getByRole('combobox', { name: 'Forms in the table' })).toHaveText('Orders (3)', WHILE_READING)

  await openForm(page, 'pile.pdf, page 4')
  await fieldRow(page, 'Company name').getByLabel('Name').pressSequentially('x')
  await page.getByLabel('Heading').fill('Buyer')
  await page.getByLabel('One of these').fill('Northfield, Tidewater')
  await button(page, 'Move down').click()
  await checkScreen(page, 'forms-columns')
  await button(page, 'Save').click()
  await expect(fieldRow(page, 'Buyer')).toContainText('Breaks a rule')
  await valueOf(page, 'Buyer').fill('Tidewater')
  await valueOf(page, 'Order date').fill('31-31-abcd')
  await expect(fieldRow(page, 'Buyer')).toContainText('Checked')
  await expect(fieldRow(page, 'Order date')).toContainText('Breaks a rule')

  const rows = await readSheet(await exportTo(launched, pathOf('all.xlsx'), 'Excel', 'All 4 forms'), 'Orders')
  await expect(page.getByText(/doubtful values? (is|are) unchecked/)).toBeVisible()
  expect(rows.map((row) => row[3])).toEqual(['Buyer', 'Northfield', 'Tidewater', 'Northfield'])
  const pdf = await PDFDocument.load(await exportTo(launched, pathOf('one.pdf'), 'Fillable PDF', 'This form'))
  expect(pdf.getForm().getTextField('Buyer').getText()).toBe('Tidewater')

  await fileRow(page, 'page 3').click()
  await page.keyboard.press('Shift+ArrowDown')
  await checkScreen(page, 'forms-pile')
  await page.keyboard.press('Delete')
  await button(page, 'Remove').click()
  await expect(files(page)).toHaveText([/page 1/, /page 5/])
  await button(page, 'Undo').last().click()
  await expect(files(page)).toHaveCount(4)
})

test('ten documents with asked fields are checked to the end without the mouse', async ({ workspace, launch }) => {
  const numbers = Array.from({ length: 10 }, (_, index) => `A-${index}`)
  const invoices = await Promise.all(numbers.map((number) => drawInvoice(number, '$5.00')))
  const pathOf = await putFiles(workspace, { 'bills.pdf': await pileOf(...invoices) })
  const launched = await launch()
  const { page } = launched
  const { keyboard } = page
  async function tabTo(target) {
    for (
      let count = 0;
      count < 40 && !(await target.evaluate((element) => element === document.activeElement));
      count++
    )
      await keyboard.press('Tab')
    await keyboard.press('Enter')
  }
  await dropForms(page, pathOf('bills.pdf'))
  await expect(files(page)).toHaveCount(10, WHILE_READING)
  await tabTo(button(page, 'Ask for fields…'))
  await page.getByLabel('Fields, with commas').waitFor()
  await keyboard.type('Invoice number, Total, Due date')
  await checkScreen(page, 'forms-ask')
  await keyboard.press('Enter')
  await expect(files(page).filter({ hasText: '3 fields · 1 to check' })).toHaveCount(10, WHILE_READING)

  await tabTo(page.getByRole('button', { name: 'Check values' }))
  const card = page.getByRole('region', { name: 'The value to check' })
  async function next(left: number) {
    await expect(card).toContainText(`${left} left`)
    await expect(card.getByLabel('Due date')).toBeFocused()
  }
  await next(10)
  await keyboard.type('31-31-abcd\n')
  await expect(card.getByRole('alert')).toHaveText('It is not a valid date.')
  await card.getByRole('img').waitFor(WHILE_READING)
  await checkScreen(page, 'forms-check')
  await keyboard.press('ControlOrMeta+a')
  await keyboard.type('1 May 2026\n')
  await next(9)
  await keyboard.press('ControlOrMeta+z')
  await next(10)
  for (let day = 1; day <= 10; day++) {
    await next(11 - day)
    await keyboard.press('ControlOrMeta+a')
    await keyboard.type(`${day} April 2026\n`)
  }
  await expect(page.getByText('Nothing is left to check')).toBeVisible()

  await page.getByRole('button', { name: 'Table of results' }).click()
  const [, ...rows] = await readSheet(await exportTo(launched, pathOf('all.xlsx'), 'Excel', 'These 10 forms'))
  expect(rows.map((row) => row.slice(2))).toEqual(
    numbers.map((number, index) => [number, 5, new Date(Date.UTC(2026, 3, index + 1))]),
  )

  await launched.app.close()
  const again = await launch()
  await expect(again.page.getByRole('combobox', { name: 'Read new files with' })).toHaveText(
    'Invoice number, Total, Due date',
  )
})
