import { readFile } from 'node:fs/promises'
import { drawInvoice } from '../support/drawn-invoice.ts'
import { boxOf, button, choose, fieldRow, fileRow, putFiles, storedForm, valueOf } from '../support/forms-screen.ts'
import { answerSaveDialog } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, test } from '../support/window.ts'

const UNDO = 'ControlOrMeta+z'

/** Stores a reading, so that what is doubtful does not hang on how well the page is read. */
async function openInvoice(workspace, launch, change) {
  const { pdf, result } = await drawInvoice()
  change(result)
  const pathOf = await putFiles(workspace, { 'invoice.pdf': pdf })
  const document = { version: 2, path: pathOf('invoice.pdf'), addedAt: 1, revision: 1, reading: { result } }
  await workspace.write('forms/a/document.json', JSON.stringify(document))
  const launched = await launch()
  const { page } = launched
  await page.getByRole('img', { name: 'The page, upright' }).waitFor()
  async function press(...keys) {
    for (const key of keys) await page.keyboard.press(key)
  }
  const stored = async () => (await storedForm(workspace, 'invoice.pdf')).reading.result
  const summary = page.getByRole('region', { name: 'Fields' }).getByRole('status')
  return { ...launched, pathOf, press, stored, summary }
}

test('a table is corrected as a grid, and exported', async ({ workspace, launch }) => {
  const { app, page, pathOf, press, stored, summary } = await openInvoice(workspace, launch, (result) => {
    const [{ rows }] = result.tables
    Object.assign(rows[0][1], { value: '25O', confidence: 41 })
    rows[2][2].confidence = 70
    delete result.unclaimed
  })
  const cell = (name) => page.getByRole('textbox', { name, exact: true })
  async function storedRows() {
    const [{ columns = [], rows = [] } = {}] = (await stored()).tables ?? []
    return [columns, ...rows.map((row) => row.map(({ value }) => value))].map(String)
  }
  await expect(fileRow(page, 'invoice.pdf')).toContainText('2 to check')
  await expect(boxOf(page, 'Quantity, row 1')).toHaveAttribute('aria-current', 'true')
  await expect(page.getByRole('gridcell').getByRole('img', { name: 'As it is on the page' })).toHaveCount(2)
  await checkScreen(page, 'forms-grid')

  await valueOf(page, 'Invoice date').fill('15 March 2026')
  await expect(fieldRow(page, 'Invoice date')).toContainText('= 2026-03-15')
  await expect.poll(async () => (await stored()).fields[1].normalized).toBe('2026-03-15')
  await fieldRow(page, 'Invoice date').getByLabel('Type').selectOption('Text')
  await expect.poll(async () => (await stored()).fields[1]).not.toHaveProperty('normalized')

  await boxOf(page, 'Quantity, row 1').click()
  await expect(cell('Quantity, row 1')).toBeFocused()
  await page.keyboard.type('250')
  await press('Enter')
  await expect(cell('Price, row 3')).toBeFocused()
  await expect(boxOf(page, 'Price, row 3')).toHaveAttribute('aria-current', 'true')
  await press('Enter')
  await expect(summary).toHaveText('2 fields, 1 table · nothing to check')

  await press('ArrowUp', 'ControlOrMeta+Shift+Backspace', 'ArrowUp', 'ArrowUp', 'Home', 'ArrowLeft')
  await expect(cell('Heading 2')).toBeFocused()
  await page.keyboard.type('Count')
  await press('ArrowDown', 'ControlOrMeta+Enter')
  for (const value of ['=Nuts', '9', '1.00']) {
    await page.keyboard.type(value)
    await press('Tab')
  }
  const corrected = ['Item,Count,Price', 'Hex bolts,250,18.50', '=Nuts,9,1.00', 'Wood glue,2,11.00']
  await expect.poll(storedRows).toEqual(corrected)
  await press(...Array(6).fill(UNDO))
  await expect
    .poll(storedRows)
    .toEqual(['Item,Quantity,Price', 'Hex bolts,250,18.50', 'Washers,40,3.20', 'Wood glue,2,11.00'])
  await press(...Array(6).fill('ControlOrMeta+Shift+z'))
  await choose(page, 'More for this table', 'Delete this table')
  await expect.poll(storedRows).toEqual([''])
  await button(page, 'Undo').click()

  await answerSaveDialog(app, pathOf('out.csv'))
  await choose(page, 'Export', 'CSV')
  await expect(page.getByText('Exported to out.csv and out.tables.csv')).toBeVisible()
  expect(await readFile(pathOf('out.tables.csv'), 'utf8')).toContain("invoice.pdf,1,'=Nuts,9,1.00")

  await page.getByRole('button', { name: 'Table of results' }).click()
  await page.getByRole('combobox', { name: 'Sheet' }).click()
  await page.getByRole('option', { name: 'Table 1: Item, Count, Price' }).click()
  await checkState(page, 'forms-table-sheet')
  await page.getByRole('gridcell', { name: 'Wood glue' }).click()
  await expect(cell('Item, row 3')).toBeFocused()
})

test('writing that no field took is to be checked, and becomes a field or is dismissed', async ({
  workspace,
  launch,
}) => {
  const { page, press, stored, summary } = await openInvoice(workspace, launch, (result) => {
    delete result.tables
    result.warnings = ['Page 2 was not read.']
  })
  await expect(fileRow(page, 'invoice.pdf')).toContainText('2 to check')
  await expect(page.getByRole('alert')).toHaveText('Page 2 was not read.')
  await checkScreen(page, 'forms-unclaimed')

  await button(page, 'Make a field of “Paid by card”').click()
  await page.keyboard.type('Payment')
  await expect(valueOf(page, 'Payment')).toHaveValue('Paid by card')
  await expect(summary).toHaveText('3 fields · 2 to check, 1 warning')
  await press('Enter', 'Enter')
  await expect(button(page, 'Make a field')).toBeFocused()
  await press('Delete')
  await button(page, 'Hide').click()
  await expect(summary).toHaveText('3 fields · 1 warning')
  await expect.poll(stored).not.toHaveProperty('unclaimed')
  expect((await stored()).fields).toMatchObject([{ value: 'Paid by card', read_by: 'user' }, { value: 'A-1042' }, {}])

  await press(UNDO)
  await button(page, 'Make a field').press('Enter')
  await expect(valueOf(page, 'New field')).toHaveValue('Second copy')
  await press(UNDO, UNDO, UNDO, UNDO)
  await expect(fieldRow(page, 'Payment')).toBeHidden()
  await expect.poll(async () => (await stored()).unclaimed?.length).toBe(2)
  await button(page, 'Dismiss all 2 that are in no field').click()
  await expect(summary).toHaveText('2 fields · 1 warning')
})
