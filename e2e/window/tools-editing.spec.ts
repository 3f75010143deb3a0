import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { answerOpenDialog, answerQuestions, chooseMenuItem, dropOn } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { alert, button, chooseAction, field, openTab, openTool, toolRow, yamlInput } from '../support/tools-screen.ts'
import { expect, openScreen, test } from '../support/window.ts'

const PANDOC = `# Kept by the documents team.
name: pandoc
description: Converts documents between formats.

install_commands:
  - apt-get update # the lists go stale
  - apt-get install -y pandoc

usage_instructions_to_llm: |
  Convert a document with \`pandoc in.docx -o out.md\`.
`

const read = (workspace, name) => readFile(join(workspace.home, 'tools', name), 'utf8')

test('a tool is made from a template, and the form edits its file and keeps the comments', async ({
  workspace,
  launch,
}) => {
  const { app, page } = await launch()
  await chooseMenuItem(app, 'New Tool')
  await page.getByRole('dialog').getByRole('textbox').fill('Sales data')
  await checkScreen(page, 'tools-new')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { name: 'sales-data' })).toBeVisible()

  await button(page, 'Add setup command').click()
  await expect(page.getByRole('group', { name: 'Setup' })).toContainText('a command cannot be empty')
  await expect(button(page, 'Verify')).toBeDisabled()
  await page.keyboard.type('echo "ready: yes" # at last')
  await button(page, 'Remove verify command 1').click()
  await field(page, 'Instructions').fill('Ask with sqlite3.\nNever write.')
  await checkScreen(page, 'tools-form')
  await chooseMenuItem(app, 'Save')
  await expect(button(page, 'Saved')).toBeVisible()

  const saved = await read(workspace, 'sales-data.yaml')
  expect(saved).toContain('# Put the name of your package')
  expect(saved).toContain(`setup_commands:\n  - 'echo "ready: yes" # at last'`)
  expect(saved).not.toContain('sqlite3 --version')
  await openTab(page, 'What the model gets')
  expect(await page.locator('pre').textContent()).toBe('# Installed: sales-data\n\nAsk with sqlite3.\nNever write.')
  await checkScreen(page, 'tools-prompt')
})

test('a broken file opens in the editor, which marks, explains and completes it', async ({ workspace, launch }) => {
  await workspace.write('tools/pandoc.yaml', `${PANDOC}verify_comands: [pandoc -v]`)
  const { page } = await launch()
  await openTool(page, 'pandoc')

  const problems = page.getByRole('list', { name: 'Problems' })
  await expect(problems).toContainText('Line 11 "verify_comands" is not a known key. Did you mean "verify_commands"?')
  await expect(page.locator('.squiggly-error')).toHaveCount(1)
  await checkScreen(page, 'tools-problems')
  await page.locator('.view-line').getByText('install_commands').hover()
  await expect(page.locator('.monaco-hover:visible')).toContainText('Run once, in order')

  await problems.getByRole('button').click()
  await page.keyboard.press('Shift+End')
  await page.keyboard.type('veri')
  await expect(page.locator('.suggest-widget')).toContainText('verify_commands')
  await checkState(page, 'tools-completion')
  await page.keyboard.press('Enter')
  await page.keyboard.type('pandoc --version')
  await expect(problems).toBeHidden()

  await page.keyboard.press('Tab')
  await expect(yamlInput(page)).toBeFocused()
  await page.keyboard.press('Escape')
  await page.keyboard.press('Tab')
  await expect(page.getByRole('tab', { name: 'Verify' })).toBeFocused()

  await button(page, 'Save').click()
  await expect(toolRow(page, 'pandoc')).toContainText('Converts documents')
  expect((await read(workspace, 'pandoc.yaml')).trimEnd()).toBe(`${PANDOC}verify_commands:\n  - pandoc --version`)
  await openTab(page, 'Form')
  await expect(field(page, 'verify command 1')).toHaveValue('pandoc --version')
})

test('a built-in tool is read-only, and its duplicate has its own script', async ({ workspace, launch }) => {
  const { page } = await launch()
  await openTool(page, 'tesseract_ocr')
  await expect(field(page, 'Name')).not.toBeEditable()
  await checkState(page, 'tools-built-in')
  await openTab(page, 'YAML')
  await yamlInput(page).press('x')
  await expect(page.locator('.monaco-editor-overlaymessage')).toContainText('Duplicate it')

  await button(page, 'Duplicate').click()

  await expect(page.getByRole('heading', { name: 'tesseract_ocr_copy' })).toBeVisible()
  expect(await read(workspace, 'tesseract_ocr_copy.yaml')).toContain('src: tesseract_ocr_copy/ocr.sh')
  expect(await read(workspace, 'tesseract_ocr_copy/ocr.sh')).toBe(await readFile('tools/tesseract_ocr/ocr.sh', 'utf8'))
})

test('importing overwrites nothing, and deleting names the bots and uses the trash', async ({ workspace, launch }) => {
  await workspace.write('tools/pandoc.yaml', PANDOC)
  await workspace.write('agents/editor.md', '---\nname: Copy editor\ntools: [pandoc_2]\n---\nEdit.')
  const shared = join(workspace.folder, 'pandoc.yaml')
  await mkdir(join(workspace.folder, 'styles'))
  await writeFile(join(workspace.folder, 'styles/house.css'), 'body {}')
  await writeFile(shared, `${PANDOC}files_to_copy:\n  - src: styles/house.css\n    dest: /data/\n`)
  const { app, page } = await launch()
  await openScreen(page, 'Tools')

  await dropOn(toolRow(page, 'pandoc'), join(workspace.folder, 'equipment-loan.png'))
  await expect(alert(page)).toContainText('equipment-loan.png is not a tool')
  await answerOpenDialog(app, shared)
  await button(page, 'Import tool').click()

  await expect(page.getByText('so this one is pandoc_2. Copied along with it: styles/house.css')).toBeVisible()
  expect(await read(workspace, 'pandoc.yaml')).toBe(PANDOC)
  expect(await read(workspace, 'pandoc_2/styles/house.css')).toBe('body {}')

  await chooseAction(page, 'Delete')
  await expect(page.getByRole('alertdialog')).toContainText('used by Copy editor')
  await checkScreen(page, 'tools-delete')
  await button(page, 'Delete').click()
  await expect(toolRow(page, 'pandoc_2')).toBeHidden()
  const trashed = (await readdir(join(workspace.home, 'trash'))).map((name) => name.replace(/^\d+-/, ''))
  expect(trashed.sort()).toEqual(['pandoc_2', 'pandoc_2.yaml'])
})

test('unsaved text survives other tools, screens and a reload, and closing asks', async ({ workspace, launch }) => {
  await workspace.write('tools/pandoc.yaml', PANDOC)
  const { app, page } = await launch()
  await openTool(page, 'pandoc')
  await field(page, 'Description').fill('Half a thought')

  await toolRow(page, 'cscope').click()
  await openScreen(page, 'Bots')
  await button(page, 'Open in the builder').click()
  await page.getByRole('checkbox', { name: 'pandoc' }).check()
  await page.getByText('Your edits to pandoc are not saved').scrollIntoViewIfNeeded()
  await checkState(page, 'bots-unsaved-tool')
  await answerQuestions(app, 'yes')
  await page.reload()
  await openTool(page, 'pandoc')
  await expect(field(page, 'Description')).toHaveValue('Half a thought')
  await expect(toolRow(page, 'pandoc')).toContainText('Unsaved')

  const asked = await answerQuestions(app, 'cancel')
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())
  await expect.poll(asked).toEqual([expect.stringContaining('not saved')])

  await chooseAction(page, 'Discard edits')
  await button(page, 'Discard').click()
  await expect(field(page, 'Description')).toHaveValue('Converts documents between formats.')
  expect(await read(workspace, 'pandoc.yaml')).toBe(PANDOC)
})

test('an edit made outside appears, and with unsaved text offers a choice', async ({ workspace, launch }) => {
  const editOutside = (text) => workspace.write('tools/pandoc.yaml', PANDOC.replace(/Converts.*/, text))
  await editOutside('First')
  const { page } = await launch()
  await openTool(page, 'pandoc')
  const description = field(page, 'Description')
  await openTab(page, 'YAML')
  await expect(page.locator('.view-lines')).toContainText('First')
  await editOutside('Second')
  await expect(page.locator('.view-lines')).toContainText('Second')
  await expect(button(page, 'Saved')).toBeVisible()

  await openTab(page, 'Form')
  await description.fill('Mine')
  await editOutside('Third')
  await expect(alert(page)).toContainText('Another program changed this file')
  await button(page, 'Save').click()
  await alert(page).hover()
  await checkState(page, 'tools-conflict')
  expect(await read(workspace, 'pandoc.yaml')).toContain('Third')
  await button(page, 'Use its version').click()
  await expect(description).toHaveValue('Third')

  await description.fill('Mine')
  await editOutside('Fourth')
  await button(page, 'Save mine over it').click()
  await expect.poll(() => read(workspace, 'pandoc.yaml')).toContain('description: Mine')

  await description.fill('Rescued')
  await rm(join(workspace.home, 'tools/pandoc.yaml'))
  await expect(alert(page)).toContainText('Another program deleted this file')
  await button(page, 'Save').click()
  await expect(button(page, 'Saved')).toBeVisible()
  expect(existsSync(join(workspace.home, 'tools/pandoc.yaml'))).toBe(true)
  await expect(description).toHaveValue('Rescued')
})
