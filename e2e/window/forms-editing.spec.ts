import { mkdir, rm } from 'node:fs/promises'
import { answers, drawOrderForm, scanOf } from '../support/drawn-form.ts'
import { boxOf, button, dropForms, fieldRow, openForm, putFiles, storedForm, valueOf } from '../support/forms-screen.ts'
import { photoOf } from '../support/paper.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, test } from '../support/window.ts'

const UNDO = 'ControlOrMeta+z'
const REDO = 'ControlOrMeta+Shift+z'

async function openOrder(workspace, launch, { script = undefined, name = 'order.pdf', content = undefined } = {}) {
  const pathOf = await putFiles(workspace, { [name]: content ?? (await drawOrderForm(answers)) })
  const launched = await launch(script)
  await dropForms(launched.page, pathOf(name))
  await openForm(launched.page, name)
  const stored = async (field) => (await storedForm(workspace, name)).fields.find(({ name }) => name === field)
  return { ...launched, stored }
}

/** Where a point of the drawn form, in points from its top left, is on the screen. */
async function onPage(page, x, y): Promise<[number, number]> {
  const sheet = await page.getByRole('img', { name: 'The page, upright' }).boundingBox()
  return [sheet.x + (x * sheet.width) / 612, sheet.y + (y * sheet.height) / 792]
}

async function drag({ mouse }, from, to) {
  await mouse.move(...from)
  await mouse.down()
  await mouse.move(...to, { steps: 3 })
  await mouse.up()
}

test('with the mouse, on a scan that lies on its side, fields are drawn, moved and deleted', async ({
  workspace,
  launch,
}) => {
  const content = await scanOf(await drawOrderForm(answers), '.png', { angle: 91.5 })
  const { page, stored } = await openOrder(workspace, launch, { name: 'turned.png', content })

  await page.mouse.click(...(await onPage(page, 300, 245)))
  await expect(fieldRow(page, 'Delivery address')).toHaveAttribute('aria-current', 'true')
  await fieldRow(page, 'Company name').getByRole('img', { name: 'As it is on the page' }).click()
  await expect(boxOf(page, 'Company name')).toHaveAttribute('aria-current', 'true')

  await drag(page, await onPage(page, 54, 85), await onPage(page, 420, 104))
  await page.keyboard.type('Request')
  await expect(valueOf(page, 'Request')).toHaveValue(/fill in every part/)

  const before = await boxOf(page, 'Request').boundingBox()
  const [x, y] = [before.x + before.width / 2, before.y + before.height / 2]
  await drag(page, [x, y], [x + 20, y - 30])
  await drag(page, [before.x + 20 + before.width + 3, y - 30], [before.x + before.width - 37, y - 30])
  const { x: left, y: top, width } = await boxOf(page, 'Request').boundingBox()
  expect([left - before.x, top - before.y, width - before.width].map(Math.round)).toEqual([20, -30, -60])

  await button(page, 'Zoom in').click()
  expect((await boxOf(page, 'Request').boundingBox()).width).toBeGreaterThan(1.2 * width)
  await button(page, 'Delete this field').click()
  await expect(boxOf(page, 'Request')).toBeHidden()
  await button(page, 'Undo').click()
  await expect.poll(() => stored('Request')).toMatchObject({ label: 'Request', page: 1 })
})

test('a photo is shown flat, and a box drawn on it is read', async ({ workspace, launch }) => {
  const content = await photoOf(await drawOrderForm(answers))
  const { page } = await openOrder(workspace, launch, { name: 'photo.jpg', content })
  await checkState(page, 'forms-photo')

  await page.mouse.click(...(await onPage(page, 300, 245)))
  await expect(fieldRow(page, 'Delivery address')).toHaveAttribute('aria-current', 'true')
  await drag(page, await onPage(page, 54, 85), await onPage(page, 420, 104))
  await page.keyboard.type('Request')
  await expect(valueOf(page, 'Request')).toHaveValue(/fill in every part/)
})

test('with the keyboard alone, fields are corrected, added and deleted, and each step is undone', async ({
  workspace,
  launch,
}) => {
  const { page, stored } = await openOrder(workspace, launch)
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  const names = () => page.getByRole('row').evaluateAll((rows) => rows.slice(0, 5).map((row) => row.ariaLabel))

  await button(page, 'Add field').press('Enter')
  await page.keyboard.type('Order date')
  await press('Enter')
  await expect(valueOf(page, 'Order date 2')).toBeFocused()
  await press('Tab', 'Tab', 'Enter')
  await expect(boxOf(page, 'Order date 2')).toBeFocused()
  await expect.poll(() => stored('Order_date_2')).toBeDefined()
  const { box } = await stored('Order_date_2')
  await press('Alt+ArrowDown', 'Shift+Alt+ArrowRight')
  const moved = { ...box, y: expect.closeTo(box.y + 40 / 2200, 4), width: expect.closeTo(box.width + 40 / 1700, 4) }
  await expect.poll(async () => (await stored('Order_date_2')).box).toEqual(moved)
  await press('Delete')
  await expect(fieldRow(page, 'Order date 2')).toBeHidden()
  await press(UNDO, UNDO)
  await expect.poll(async () => (await stored('Order_date_2'))?.box).toEqual(box)

  await page.reload()
  await expect(page.getByRole('row').first()).toHaveAccessibleName('Order date 2')
  const order = await names()
  await valueOf(page, 'Order date 2').focus()
  await page.keyboard.type('<b>=1+1</b>')
  await expect(fieldRow(page, 'Order date 2')).toContainText('Checked')
  expect(await names()).toEqual(order)
  await press(UNDO)
  await expect(valueOf(page, 'Order date 2')).toHaveValue('')
  await press(REDO, 'Enter')
  await expect(valueOf(page, order[1])).toBeFocused()
  await expect.poll(() => stored('Order_date_2')).toMatchObject({ value: '<b>=1+1</b>', read_by: 'user' })

  await page.getByRole('searchbox').fill('gift')
  await expect(page.getByRole('row')).toHaveCount(1)
  await valueOf(page, 'Gift wrapping').press('Space')
  await expect.poll(() => stored('Gift_wrapping')).toMatchObject({ value: true, read_by: 'user' })

  // With a folder in its place, the file cannot be written.
  const { file } = await storedForm(workspace, 'order.pdf')
  await rm(file)
  await mkdir(file)
  await press('Space')
  await expect(page.getByRole('alert')).toContainText('could not be saved')
  await rm(file, { recursive: true })
  await button(page, 'Save again').click()
  await expect(page.getByText('Saved', { exact: true })).toBeVisible()
  expect(await stored('Gift_wrapping')).toMatchObject({ value: false, read_by: 'user' })
})

test('a model is sent nothing before the user agrees, and its values are marked', async ({ workspace, launch }) => {
  const replies = [{ hang: true }, { text: 'I cannot tell.' }]
  function script({ messages }) {
    const fields = messages[0].text.split('\n').map((line) => JSON.parse(line))
    const { id } = fields.find(({ name }) => name === 'Remarks')
    return replies.shift() ?? { text: JSON.stringify({ fields: [{ id, value: 'Leave at the gate' }] }) }
  }
  const { page, model, stored } = await openOrder(workspace, launch, { script })
  await button(page, 'Add field').click()
  await page.keyboard.type('Remarks')
  async function offer() {
    await button(page, 'Improve with a model').click()
    await expect(button(page, 'Send and improve')).toBeDisabled()
    await page.getByRole('textbox', { name: 'Model' }).fill('openai/scripted')
  }

  await offer()
  const disclosure = page.getByRole('region', { name: 'What will be sent' })
  await expect(disclosure).toContainText(model.url)
  await expect(disclosure).toContainText('a picture of each page')
  await checkScreen(page, 'forms-improve')
  expect(model.wire).toEqual([])
  await button(page, 'Send and improve').click()
  await expect.poll(() => model.requests.length).toBe(1)
  await button(page, 'Cancel').click()

  await offer()
  await button(page, 'Send and improve').click()
  await expect(page.getByRole('alert')).toContainText('was not valid')

  await offer()
  await button(page, 'Send and improve').click()
  await expect(valueOf(page, 'Remarks')).toHaveValue('Leave at the gate')
  await expect(fieldRow(page, 'Remarks')).toContainText('Model')
  await expect.poll(() => stored('Remarks')).toMatchObject({ read_by: 'model' })
  await checkState(page, 'forms-improved')
  await button(page, 'Undo').click()
  await expect(valueOf(page, 'Remarks')).toHaveValue('')
})
