import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packagePath } from '../../src-main/platform/package-path.ts'
import { botRow, pickFolder, runTask, summaryIn } from '../support/bots-screen.ts'
import { callOf, replies } from '../support/calls.ts'
import { button, expectStatus, openTab, region, setUpBot } from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, openScreen, test } from '../support/window.ts'

const change = (page, name) => region(page, 'Changes').getByRole('treeitem', { name })

test('an example brings its bot, task and folder, and its workbook is reviewed by cell', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace)
  const { page } = await launch(
    replies(
      callOf('read_document', { path: '.' }),
      callOf('edit_workbook', { path: 'Orders 2026.xlsx', cells: { F1: 'Total', 'F2:F9': '=D2*E2', D2: 13 } }),
      { text: 'Column F has the totals.' },
    ),
  )
  await openScreen(page, 'Bots')
  await expect(page.getByRole('heading', { name: 'What do you want done?' })).toBeVisible()
  await expect(button(page, 'Run')).toBeDisabled()
  await checkState(page, 'ask-empty')

  await button(page, 'Add totals to a workbook').click()
  await expect(page.getByRole('textbox', { name: 'Task' })).toHaveValue(/total of each order/)
  await expect(page.getByRole('combobox', { name: 'Bot' })).toHaveText('Spreadsheet')
  await expect(summaryIn(page)).toContainText('orders')
  await checkScreen(page, 'ask')

  await button(page, 'Run').click()
  await expectStatus(page, 'Done')
  const steps = region(page, 'Steps')
  await expect(steps.getByText('edit_workbook')).toBeHidden()
  await steps.getByText('Change cells in Orders 2026.xlsx').click()
  await expect(steps.getByText('edit_workbook')).toBeVisible()

  await button(page, 'Review').click()
  const rows = page.getByRole('table', { name: 'Changed cells' }).getByRole('row')
  await expect(rows).toHaveCount(12)
  await expect(rows.filter({ hasText: 'D2*E2' }).getByRole('cell')).toHaveText(['Orders', 'F2', '', '56.55 (=D2*E2)'])
  await expect(rows.locator('del')).toHaveText(['40', '571 (=SUM(Orders!D2:D9))'])
  await checkScreen(page, 'run-changes-cells')
})

test('a letter is reviewed as text and a picture side by side, and each is previewed', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace)
  const sample = (...parts) => packagePath('resources', 'samples', ...parts)
  cpSync(sample('contracts'), workspace.folder, { recursive: true })
  cpSync(sample('scans', 'scan0003.jpg'), join(workspace.folder, 'letter.jpg'))
  cpSync(sample('forms', 'supplier-oakline.jpg'), join(workspace.folder, 'form.jpg'))
  const launched = await launch(
    replies(
      callOf('write_document', { path: 'Copier lease.docx', markdown: '# Equipment Lease\n\nIt has <b>ended</b>.' }),
      callOf('write_document', { path: '/outputs/Costs.xlsx', markdown: '| Item | Cost |\n|-|-|\n| Copier | 1260 |' }),
      { command: 'cp form.jpg letter.jpg; cp "IT support.pdf" /outputs' },
      { text: 'The lease is marked as ended.' },
    ),
  )
  const { page } = launched
  await openScreen(page, 'Bots')
  await pickFolder(launched, workspace.folder)
  await runTask(page, 'End the lease')
  await expectStatus(page, 'Done')

  const dialog = page.getByRole('dialog')
  await button(page, 'Preview Costs.xlsx').click()
  await expect(dialog.getByRole('row', { name: 'Copier' })).toContainText('1260')
  await checkState(page, 'run-preview-workbook')
  await page.keyboard.press('Escape')
  await button(page, 'Preview IT support.pdf').click()
  await expect(dialog.getByRole('img', { name: 'Its first page' })).toBeVisible()
  await checkState(page, 'run-preview-pdf')
  await page.keyboard.press('Escape')
  await button(page, 'Preview Copier lease.docx').click()
  await expect(dialog).toContainText('It has <b>ended</b>.')
  await page.keyboard.press('Escape')

  await openTab(page, 'Changes')
  const selected = region(page, 'Selected change')
  await change(page, 'Copier lease.docx').click()
  await expect(selected).toContainText('It has <b>ended</b>.')
  await expect(selected.locator('.line-delete').first()).toBeVisible()
  await checkState(page, 'run-changes-letter')
  await change(page, 'letter.jpg').click()
  const [before, after] = ['Before', 'After'].map((name) => selected.getByRole('img', { name }))
  expect(await before.getAttribute('src')).not.toBe(await after.getAttribute('src'))
  await checkState(page, 'run-changes-pictures')

  // The folder was for this task alone.
  expect(readFileSync(join(workspace.home, 'agents/writing.md'), 'utf8')).not.toContain('folder')
})

test('the builder is one click away, and keeps the task', async ({ workspace, launch }) => {
  await workspace.configure({ llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } })
  const { page } = await launch(replies())
  await openScreen(page, 'Bots')
  await button(page, 'Rename scans by date and sender').click()
  await expect(page.getByRole('combobox', { name: 'Bot' })).toHaveText('Organiser')
  await button(page, 'Open in the builder').click()
  await expect(botRow(page, 'Organiser')).toHaveAttribute('aria-current', 'true')
  await expect(page.getByRole('group', { name: 'Folder' })).toContainText('scans')
  await expect(page.getByRole('textbox', { name: 'Task' })).toHaveValue(/Rename each scan/)
})
