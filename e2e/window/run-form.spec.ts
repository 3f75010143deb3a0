import { pickFolder, startRun } from '../support/bots-screen.ts'
import { expect, openScreen, test } from '../support/window.ts'

test('with no runs, the Runs screen leads to the form', async ({ launch }) => {
  const { page } = await launch()

  await openScreen(page, 'Runs')
  await page.getByRole('button', { name: 'Choose a bot' }).click()

  await expect(page.getByRole('button', { name: 'Run', exact: true })).toBeDisabled()
})

test("the model and tools start as the bot's own, or else the workspace's", async ({ workspace, launch }) => {
  await workspace.configure({ llm: { provider: 'anthropic', model: 'usual' } })
  await workspace.write('agents/indexer.md', '---\nmodel_provider: openai\nmodel: own\ntools: [cscope]\n---\nIndex.')
  const { page } = await launch()

  await page.getByRole('button', { name: /^Writing/ }).click()
  await expect(page.getByRole('textbox', { name: 'Model' })).toHaveValue('anthropic/usual')
  await expect(page.getByRole('checkbox', { name: 'cscope' })).not.toBeChecked()

  await page.getByRole('button', { name: /^indexer/ }).click()
  await expect(page.getByRole('textbox', { name: 'Model' })).toHaveValue('openai/own')
  await expect(page.getByRole('checkbox', { name: 'cscope' })).toBeChecked()
})

test('broken bot and tool files are shown with their errors, beside the rest', async ({ workspace, launch }) => {
  await workspace.write('agents/sloppy.md', '---\naccess: everything\n---\nDo it.')
  await workspace.write('tools/typo.yaml', 'name: typo\nusage_instructions_to_llm: Use it.\ninstal_commands: [ls]\n')
  const { page } = await launch()

  await expect(page.getByRole('alert').filter({ hasText: 'sloppy.md' })).toContainText('access')
  await expect(page.getByRole('alert').filter({ hasText: 'typo.yaml' })).toContainText('install_commands')
  await expect(page.getByRole('checkbox', { name: 'tesseract_ocr' })).toBeVisible()
})

test('a wrong model is explained on the form', async ({ workspace, launch }) => {
  const launched = await launch()

  await startRun(launched, { folder: workspace.folder, task: 'Anything', model: 'opnai/scripted' })

  await expect(launched.page.getByRole('form').getByRole('alert')).toContainText('opnai')
})

test('a reload keeps what was filled in', async ({ workspace, launch }) => {
  const launched = await launch()
  const { page } = launched
  await page.getByRole('button', { name: /^Writing/ }).click()
  await pickFolder(launched, workspace.folder)
  await page.getByRole('checkbox', { name: 'cscope' }).check()
  await page.getByRole('textbox', { name: 'Task' }).fill('Half a thought')

  await page.reload()

  await expect(page.getByRole('form', { name: 'Run Writing' })).toContainText(workspace.folder)
  await expect(page.getByRole('checkbox', { name: 'cscope' })).toBeChecked()
  await expect(page.getByRole('textbox', { name: 'Task' })).toHaveValue('Half a thought')
})
