import { readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { callFrom } from '../support/bots-screen.ts'
import { answers, drawOrderForm } from '../support/drawn-form.ts'
import { button, choose, dropForms, fileRow, openForm, putFiles, storedForm, valueOf } from '../support/forms-screen.ts'
import { answerOpenDialog, chooseMenuItem } from '../support/native.ts'
import { checkState } from '../support/screen-check.ts'
import { expect, test } from '../support/window.ts'

test('a bad file fails alone and is tried again, and only chosen paths are read', async ({ workspace, launch }) => {
  const form = await drawOrderForm(answers)
  const pathOf = await putFiles(workspace, {
    'cut.pdf': form.subarray(0, 300),
    'deep/good.pdf': form,
    'other/notes.txt': 'Notes',
  })
  const { app, page } = await launch()
  expect((await callFrom(page, 'forms.add', { paths: [pathOf()] })).problem.code).toBe('not-picked')
  await dropForms(page, pathOf('other'))
  await expect(page.getByRole('alert')).toContainText('There are no forms there')

  await answerOpenDialog(app, pathOf())
  await button(page, 'Choose a folder').click()
  await expect(fileRow(page, 'good.pdf')).toContainText('fields')
  await expect(page.getByRole('alert')).toContainText(/cut\.pdf is damaged/)
  await checkState(page, 'forms-failed')

  await writeFile(pathOf('cut.pdf'), form)
  await button(page, 'Try again').click()
  await expect(valueOf(page, 'Company name')).toHaveValue(answers.Company_name)

  await answerOpenDialog(app, pathOf('deep/good.pdf'), pathOf('cut.pdf'))
  await chooseMenuItem(app, 'Add Forms…')
  await choose(page, 'More for all forms', 'Remove all')
  await expect(page.getByRole('dialog')).toContainText('Remove 2 forms?')
  await button(page, 'Remove').click()
  await expect(button(page, 'Choose files')).toBeVisible()
  expect(await readdir(join(workspace.home, 'trash'))).toHaveLength(2)
  expect(await readFile(pathOf('cut.pdf'))).toEqual(form)
})

test('a batch stops and carries on, and a restart loses and repeats nothing', async ({ workspace, launch }) => {
  const form = await drawOrderForm(answers)
  const long = await drawOrderForm(answers, { pages: 150 })
  const pathOf = await putFiles(workspace, { 'a.pdf': form, 'b-long.pdf': long })
  const first = await launch()
  let { page } = first
  const progress = page.getByRole('group', { name: 'Progress' })
  await dropForms(page, pathOf())
  await expect(fileRow(page, 'b-long.pdf')).toContainText(/Read \d+ of 150 pages/)
  await expect(progress).toContainText('1 of 2 done')
  await button(page, 'Stop').click()
  await fileRow(page, 'b-long.pdf').click()
  await expect(page.getByRole('heading', { name: 'Not read yet' })).toBeVisible()
  await checkState(page, 'forms-stopped')

  await openForm(page, 'a.pdf')
  await button(page, 'Carry on').click()
  await expect(progress).toContainText('Reading')
  await valueOf(page, 'Company name').fill('Typed at the last moment')
  await first.app.close()

  await rm(pathOf('a.pdf'))
  await writeFile(pathOf('b-long.pdf'), await drawOrderForm(answers, { pages: 2, isNumbered: true }))
  const kept = { 'forms/cut/document.json': '{"version":1,"pa', 'forms/newer/document.json': '{"version":99}' }
  const { revision } = await storedForm(workspace, 'a.pdf')
  for (const [path, text] of Object.entries(kept)) await workspace.write(path, text)
  page = (await launch()).page

  await openForm(page, 'b-long.pdf')
  await button(page, 'Next page').click()
  await page.getByRole('button', { name: 'Box of Company name 2' }).click()
  await expect(page.getByRole('row', { name: 'Company name 2' })).toBeInViewport()
  await openForm(page, 'a.pdf')
  await expect(valueOf(page, 'Company name')).toHaveValue('Typed at the last moment')
  expect((await callFrom(page, 'forms.list')).value.find(({ path }) => path === pathOf('a.pdf')).revision).toBe(
    revision,
  )

  for (const [index, cause] of ['is damaged', 'was saved by a newer Botyard'].entries()) {
    await fileRow(page, 'Cannot be opened').nth(index).click()
    await expect(page.getByRole('alert')).toContainText(cause)
  }
  for (const [path, text] of Object.entries(kept)) expect(await readFile(join(workspace.home, path), 'utf8')).toBe(text)
})
