// The steps of docs/tutorial.md, which takes its pictures from here.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { readSheet } from 'read-excel-file/node'
import { packagePath } from '../../src-main/platform/package-path.ts'
import { callOf, replies } from '../support/calls.ts'
import { button, dropForms, exportTo, openForm, putFiles, valueOf } from '../support/forms-screen.ts'
import { faxOf, sheet } from '../support/paper.ts'
import { expectStatus, openTab, region } from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { NO_KEYS } from '../support/settings-screen.ts'
import { expect, openScreen, test } from '../support/window.ts'

const noDocker = ({ home }) => ({ DOCKER_HOST: `unix://${home}/no-docker.sock` })

test('a new user, with no Docker and no key, turns the samples into a workbook', async ({ workspace, launch }) => {
  await workspace.asFirstRun()
  await workspace.configure({ sandbox: { kind: 'auto' } })
  const launched = await launch(undefined, { ...NO_KEYS, ...noDocker(workspace) })
  const { page } = launched
  await expect(page.getByRole('navigation').getByRole('button').first()).toHaveAttribute('aria-current', 'page')
  await expect(page.getByRole('heading', { name: 'Turn forms into data' })).toBeVisible()
  await checkScreen(page, 'forms-welcome')
  await expect(page.getByRole('region', { name: 'Getting started' })).toBeHidden()

  await button(page, 'Try a sample').click()

  await openForm(page, 'supplier-northfield.jpg')
  await expect(valueOf(page, 'Company name')).toHaveValue('Northfield Supplies Ltd')
  await expect(page.getByRole('group', { name: 'Progress' })).toBeHidden()
  await expect(page.getByRole('region', { name: 'Fields' }).getByRole('status')).toContainText('nothing to check')
  await checkScreen(page, 'forms-sample')

  const workbook = join(workspace.folder, 'suppliers.xlsx')
  await exportTo(launched, workbook, 'Excel workbook…', 'All 3 forms')
  const rows = await readSheet(workbook)
  expect(rows).toHaveLength(4)
  expect(rows[1]).toContain('Northfield Supplies Ltd')
  await page.getByRole('status').filter({ hasText: 'Exported' }).locator('..').getByRole('button').last().click()

  const scratched = await sheet(readFileSync(packagePath('resources/samples/forms/supplier-tidewater.pdf')))
  scratched.stroke('M405 190 l5 10 l3 -10 l4 10 l3 -10 l4 10 l3 -10 l4 10 M402 194 l28 2')
  const fax = await faxOf(await scratched.save())
  await dropForms(page, (await putFiles(workspace, { 'fax.png': fax }))('fax.png'))
  await openForm(page, 'fax.png')
  await page.getByRole('button', { name: 'Check values' }).click()
  await expect(region(page, 'The value to check').getByRole('img')).toBeVisible()
  await checkState(page, 'tutorial-check')
})

test('a bot renames the sample scans, which is applied and undone', async ({ workspace, launch }) => {
  await workspace.asFirstRun()
  await workspace.configure({ llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'auto' } })
  const names = {
    'scan0001.pdf': '2026-03-03 Oakline Insurance.pdf',
    'scan0002.pdf': '2026-02-17 Portwell Water.pdf',
    'scan0003.jpg': '2026-01-28 Tidewater Storage.jpg',
  }
  const moves = Object.entries(names).map(([from, to]) => `mv -n ${from} '${to}'`)
  const { page, model } = await launch(
    replies(
      { text: 'I will read the letters first.', ...callOf('read_document', { path: '.' }) },
      { text: 'Each has a clear date and sender.', command: moves.join(' && ') },
      { text: 'I renamed all three letters.' },
    ),
    noDocker(workspace),
  )
  await openScreen(page, 'Bots')
  await button(page, 'Rename scans by date and sender').click()
  await expect(page.getByRole('combobox', { name: 'Bot' })).toHaveText('Organiser')
  await expect(region(page, 'Getting started')).toContainText('The model is ready')
  const path = page.getByRole('group', { name: 'Folder' }).getByText(workspace.home)
  const folder = await path.textContent()
  // A scratch folder's path has no place in the manual.
  await path.evaluate((element) => (element.style.display = 'none'))
  await checkState(page, 'tutorial-ask')
  const files = () => readdirSync(folder).sort()

  await button(page, 'Run').click()
  await expectStatus(page, 'Done')
  await expect(region(page, 'Getting started')).toBeHidden()
  expect(model.requests[1].lastObservation).toMatch(/Oakline Insurance.*3 March 2026/s)
  await openTab(page, 'Changes')
  await expect(region(page, 'Changes').getByRole('treeitem')).toHaveCount(3)
  await checkState(page, 'tutorial-run')
  expect(files()).toEqual(Object.keys(names))

  await button(page, 'Apply all').click()
  await expect.poll(files).toEqual(Object.values(names).sort())
  await button(page, 'Undo all').click()
  await expect.poll(files).toEqual(Object.keys(names))
})
