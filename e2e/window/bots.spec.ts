import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { parse } from 'yaml'
import { botRow, callFrom, chooseBotAction, pickFolder, runTask, summaryIn } from '../support/bots-screen.ts'
import { answerOpenDialog, answerQuestions, chooseMenuItem, dropOn } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, openScreen, test } from '../support/window.ts'

test.use({ startOn: 'Bots' })

const textOf = (workspace, id: string) => readFile(join(workspace.home, 'agents', `${id}.md`), 'utf8')
const settingsOf = async (workspace, id: string) => parse((await textOf(workspace, id)).split('---')[1])
const filesIn = (workspace, folder: string) => readdir(join(workspace.home, folder)).catch(() => [])
const jobOn = (page) => page.getByRole('textbox', { name: 'Job description' })

/** A model that only notes the system prompt of each conversation. */
function listener() {
  const prompts: string[] = []
  return { prompts, script: ({ system }) => (prompts.push(system), { text: 'Done.' }) }
}

test.beforeEach(({ workspace }) =>
  workspace.configure({ sandbox: { kind: 'builtin' }, llm: { provider: 'openai', model: 'scripted' } }),
)

test('a bot is built by pointing, summed up, saved and run', async ({ workspace, launch }) => {
  await workspace.configure({
    llm: { provider: 'ollama', model: 'qwen3' },
    providers: { acme: { base_url: 'https://models.acme.invalid/v1', api_format: 'openai' } },
  })
  const suppliers = join(workspace.folder, '../suppliers.csv')
  await writeFile(suppliers, 'name\nAcme\n')
  const { prompts, script } = listener()
  const launched = await launch(script)
  const { app, page } = launched
  const summary = summaryIn(page)
  await expect(page.getByRole('button', { name: 'Run', exact: true })).toBeDisabled()
  await expect(summary).toContainText('to Ollama on this computer')
  await checkState(page, 'bots-start')

  await page.getByRole('button', { name: 'New bot' }).click()
  await page.getByRole('textbox', { name: 'Name' }).fill('Invoice clerk')
  await checkScreen(page, 'bots-new')
  await page.getByRole('button', { name: 'Create' }).click()
  await expect(page.getByRole('radio', { name: 'Changes wait for your review' })).toBeChecked()

  const job =
    'You file scanned invoices. Name each one DATE-SUPPLIER.pdf, spelled as in suppliers.csv. Never delete one.'
  await jobOn(page).fill(job)
  await page.getByRole('textbox', { name: 'Line in the list' }).fill('Names and files scanned invoices.')
  await pickFolder(launched, workspace.folder)
  await answerOpenDialog(app, suppliers)
  await page.getByRole('button', { name: 'Add files' }).click()
  await page.getByRole('checkbox', { name: 'tesseract_ocr' }).check()
  await page.getByRole('textbox', { name: 'Task' }).fill('File the invoices that came in this week.')
  await expect(summary).toContainText('Read everything in “scans”, and a copy of “suppliers.csv”.')
  await expect(summary).toContainText('Change a copy of that folder.')
  await expect(summary).toContainText('Contact nothing.')
  await jobOn(page).scrollIntoViewIfNeeded()
  await expect(page.getByText('Saved', { exact: true })).toBeVisible()
  await checkState(page, 'bots-builder')

  await page.getByRole('radio', { name: 'Changes files directly' }).click()
  await page.getByRole('combobox', { name: 'Network' }).click()
  await page.getByRole('option', { name: 'The internet' }).click()
  await page.getByLabel('Model', { exact: true }).fill('acme/large')
  await page.getByRole('textbox', { name: 'Show keys in' }).pressSequentially('.env, test.pem')
  await page.getByRole('textbox', { name: 'Steps' }).fill('12')
  await page.getByRole('textbox', { name: 'Seconds' }).fill('600')
  await page.getByRole('checkbox', { name: 'Ask me before each command' }).check()
  await page.getByText('Safety rules', { exact: false }).first().click()
  await page.getByRole('checkbox', { name: 'Deleting whatever a search finds' }).uncheck()
  await expect(summary).toContainText('Change or delete any file')
  await expect(summary).toContainText('The model may see the keys in .env and test.pem.')
  await expect(summary).toContainText('Contact the internet and your local network.')
  await expect(summary).toContainText('asking you before each command. 1 safety rule is off.')
  await expect(summary).toContainText('to acme at models.acme.invalid')
  await expect(summary).toContainText('up to 12 steps and 10 minutes on a run. acme may charge')
  await checkScreen(page, 'bots-limits')
  await expect
    .poll(() => settingsOf(workspace, 'invoice-clerk'))
    .toEqual({
      name: 'Invoice clerk',
      description: 'Names and files scanned invoices.',
      folder: workspace.folder,
      access: 'read-write',
      allow_secrets_in: ['.env', 'test.pem'],
      copy: [{ src: suppliers, dest: '/data/' }],
      tools: ['tesseract_ocr'],
      network: 'bridge',
      model: 'acme/large',
      max_tool_iterations: 12,
      timeout_seconds: 600,
      ask_before_commands: true,
      guard_off: ['find-delete'],
    })

  await page.getByRole('combobox', { name: 'Where it runs' }).click()
  await page.getByRole('option', { name: /^Built-in/ }).click()
  await expect(page.getByText('tesseract_ocr needs Docker')).toBeVisible()
  await expect(summary).toContainText('the built-in sandbox has no network')
  await page.getByRole('checkbox', { name: 'tesseract_ocr' }).uncheck()
  await page.getByLabel('Model', { exact: true }).fill('openai/scripted')
  await jobOn(page).fill(`${job} Typed last.`)
  await answerQuestions(app, 'yes')
  await runTask(page, 'File them.')
  await expect.poll(() => prompts[0]).toMatch(/Typed last\..*\/data\/suppliers\.csv/s)
})

test('a built-in runs as edited, survives a reload, and can be saved as my own', async ({ workspace, launch }) => {
  const { prompts, script } = listener()
  const { page } = await launch(script)
  await botRow(page, 'Writing').click()
  await writeFile(join(workspace.folder, '../style.txt'), 'Be brief.')
  await dropOn(page.getByRole('group', { name: 'Folder' }), workspace.folder, join(workspace.folder, '../style.txt'))
  await expect(page.getByRole('group', { name: 'Extra files' })).toContainText('style.txt')
  await page.getByRole('textbox', { name: 'Task' }).fill('Half a thought')

  await page.reload()
  await expect(page.getByRole('group', { name: 'Folder' })).toContainText(workspace.folder)
  await expect(page.getByRole('textbox', { name: 'Task' })).toHaveValue('Half a thought')

  await jobOn(page).fill('You write limericks.')
  await page.getByRole('textbox', { name: 'Task' }).press('ControlOrMeta+Enter')
  await expect.poll(() => prompts[0]).toMatch(/^You write limericks\..*\/workdir\/scans.*\/data\/style\.txt/s)
  expect(await filesIn(workspace, 'agents')).toEqual([])

  await expect(jobOn(page)).toBeHidden()
  await openScreen(page, 'Bots')
  await page.getByRole('button', { name: 'Save as my bot' }).click()
  await page.getByRole('textbox', { name: 'Name' }).fill('Writing')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('radio', { name: 'Changes wait for your review' })).toBeChecked()
  expect(await settingsOf(workspace, 'writing-2')).toMatchObject({ folder: workspace.folder, access: 'review' })
  expect(await textOf(workspace, 'writing-2')).toContain('You write limericks.')

  await botRow(page, 'Writing').last().click()
  await expect(jobOn(page)).toHaveValue(/^You carry out a task/)
})

test('edits keep the rest of the file, and edits made outside appear', async ({ workspace, launch }) => {
  const file = (access: string, steps: number, job: string) =>
    `\uFEFF---\n# Für die Buchhaltung\ncolour:    teal\naccess: ${access} # careful\nmodel_provider: openai\nmodel: own\nmax_tool_iterations: ${steps}\n---\n\n${job}\n`.replaceAll(
      '\n',
      '\r\n',
    )
  await workspace.write('agents/clerk.md', file('read-only', 5, 'Sort.'))
  const { page } = await launch()
  await botRow(page, '[Cc]lerk').click()
  await expect(page.getByLabel('Model', { exact: true })).toHaveValue('openai/own')
  await expect(page.getByText('does not act on "colour"')).toBeVisible()

  await page.getByRole('radio', { name: 'Changes wait for your review' }).click()
  await expect.poll(() => textOf(workspace, 'clerk')).toBe(file('review', 5, 'Sort.'))

  // A save between two words must not take the space between them.
  await jobOn(page).fill('Sort by ')
  await expect.poll(() => textOf(workspace, 'clerk')).toBe(file('review', 5, 'Sort by'))
  await expect(page.getByText('Saved', { exact: true })).toBeVisible()
  await page.keyboard.type('date.')
  await expect.poll(() => textOf(workspace, 'clerk')).toBe(file('review', 5, 'Sort by date.'))

  await workspace.write('agents/clerk.md', file('review', 9, 'Sort by size.'))
  await expect(jobOn(page)).toHaveValue('Sort by size.')
  await expect(page.getByRole('textbox', { name: 'Steps' })).toHaveValue('9')
})

test('typing that cannot be saved stays on screen until it can', async ({ workspace, launch }) => {
  await workspace.write('agents/clerk.md', '---\nname: Clerk\n---\nSort.\n')
  const { page } = await launch()
  await botRow(page, 'Clerk').click()
  await jobOn(page).fill('x'.repeat(1024 * 1024))
  await expect(page.getByRole('alert').filter({ hasText: 'not saved' })).toContainText('larger than 1 MB')

  await workspace.write('agents/clerk.md', '---\naccess: everything\n---\nSort.\n')
  await jobOn(page).fill('A careful thought.')
  await expect(page.getByRole('alert').filter({ hasText: 'not saved' })).toContainText('"access" cannot be')
  await checkState(page, 'bots-unsaved')

  await workspace.write('agents/clerk.md', '---\naccess: read-only\n---\nSort.\n')
  await page.getByRole('button', { name: 'Try again' }).click()
  await expect.poll(() => textOf(workspace, 'clerk')).toBe('---\naccess: read-only\n---\nA careful thought.\n')
  await expect(page.getByText('Saved', { exact: true })).toBeVisible()
})

test('a bot is made, duplicated, renamed and deleted by keyboard', async ({ workspace, launch }) => {
  const { app, page } = await launch()
  const menu = page.getByRole('button', { name: 'More for this bot' })
  async function act(letters: string) {
    await expect(page.getByRole('dialog')).toBeHidden()
    await expect(menu).toBeFocused()
    await page.keyboard.press('Enter')
    await expect(page.getByRole('menuitem').first()).toBeFocused()
    await page.keyboard.type(letters)
    await expect(page.getByRole('menuitem', { name: new RegExp(`^${letters}`) })).toBeFocused()
    await page.keyboard.press('Enter')
  }
  async function name(text: string) {
    await expect(page.getByRole('textbox', { name: 'Name' })).toBeFocused()
    await page.keyboard.type(text)
  }

  await chooseMenuItem(app, 'New Bot')
  await name('Scribe')
  await page.getByRole('radio', { name: 'Writing' }).press('Space')
  await page.getByRole('button', { name: 'Create' }).press('Enter')
  await expect(jobOn(page)).toHaveValue(/^You carry out a task/)
  expect(await settingsOf(workspace, 'scribe')).toMatchObject({ name: 'Scribe', access: 'review' })

  await act('Du')
  await name('Second\n')
  await expect(page.getByRole('heading', { name: 'Second' })).toBeVisible()
  await act('Re')
  await name('Café / notes\n')
  await expect(page.getByRole('heading', { name: 'Café / notes' })).toBeVisible()
  expect(await filesIn(workspace, 'agents')).toEqual(['café-notes.md', 'scribe.md'])

  await act('De')
  await expect(page.getByRole('button', { name: 'Cancel' })).toBeFocused()
  await checkScreen(page, 'bots-delete')
  await expect(page.getByRole('menu', { includeHidden: true })).toHaveCount(0)
  await page.getByRole('button', { name: 'Delete', exact: true }).press('Enter')
  await expect(page.getByRole('heading', { name: 'What do you want done?' })).toBeVisible()
  expect(await filesIn(workspace, 'agents')).toEqual(['scribe.md'])
  expect(await filesIn(workspace, 'trash')).toEqual([expect.stringContaining('café-notes.md')])
})

test('broken files show their cause, and a broken bot can be revealed or deleted', async ({ workspace, launch }) => {
  await workspace.write('agents/writing.md', '---\naccess: everything\n---\nDo it.')
  await workspace.write('tools/typo.yaml', 'name: typo\nusage_instructions_to_llm: Use it.\ninstal_commands: [ls]\n')
  const { app, page } = await launch()
  await botRow(page, 'Reading').click()
  await expect(page.getByRole('alert').filter({ hasText: 'typo.yaml' })).toContainText('install_commands')
  await expect(botRow(page, 'Writing')).toBeHidden()

  await botRow(page, 'writing.md').click()
  await expect(page.getByRole('alert').filter({ hasText: 'writing.md' })).toContainText('Line 2: "access" cannot be')
  await checkScreen(page, 'bots-broken')
  await app.evaluate(({ shell }) => void (shell.showItemInFolder = (path) => (globalThis.revealed = path)))
  await page.getByRole('button', { name: 'Show its file' }).click()
  await expect.poll(() => app.evaluate(() => globalThis.revealed)).toBe(join(workspace.home, 'agents/writing.md'))

  await page.getByRole('button', { name: 'Delete' }).click()
  await page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).click()
  await expect(botRow(page, 'Writing')).toBeVisible()
})

test('a wrong limit or model is explained, and starts no run', async ({ workspace, launch }) => {
  const { page } = await launch()
  await botRow(page, 'Reading').click()
  const problem = page.getByRole('form', { name: 'Run Reading' }).getByRole('alert')

  await page.getByRole('textbox', { name: 'Steps' }).fill('ten')
  await runTask(page, 'Anything')
  await expect(problem).toContainText('limits')
  await expect(page.getByRole('textbox', { name: 'Steps' })).toHaveAccessibleDescription(/whole number/)

  await page.getByRole('textbox', { name: 'Steps' }).fill('10')
  await page.getByLabel('Model', { exact: true }).fill('opnai/scripted')
  await runTask(page, 'Anything')
  await expect(problem).toContainText('opnai')
  await checkState(page, 'bots-refused')
  expect(await filesIn(workspace, 'runs')).toEqual([])

  await chooseBotAction(page, 'Discard my edits')
  await expect(page.getByRole('textbox', { name: 'Steps' })).toHaveValue('')
})

test('the page can store only paths that were picked, or that the file holds', async ({ workspace, launch }) => {
  const held =
    '---\nfolder: ../held\ncopy: [{src: a.txt, dest: /a}, {src: b.txt, dest: /b}]\ntools: [./own.yaml]\n---\n'
  await workspace.write('agents/clerk.md', held)
  await mkdir(join(workspace.home, 'held'))
  const { page } = await launch()
  const other = workspace.folder

  for (const [changes, code] of [
    [{ folder: other }, 'not-picked'],
    [{ folder: 'a.txt' }, 'not-picked'],
    [{ copy: [{ src: other, dest: '/in' }] }, 'not-picked'],
    [{ tools: [join(other, 'tool.yaml')] }, 'tool-not-listed'],
  ]) {
    for (const [method, input] of [
      ['bots.save', { bot: 'clerk', changes }],
      ['bots.create', { name: 'New', changes }],
      ['bots.run', { bot: 'writing', task: 'Anything', changes }],
    ]) {
      expect(await callFrom(page, method, input)).toMatchObject({ problem: { code } })
    }
  }
  for (const [method, input, code] of [
    ['bots.save', { bot: 'writing', changes: { prompt: 'Mine.' } }, 'built-in-bot'],
    ['bots.run', { bot: 'writing', task: 'Anything', once: { folder: other } }, 'not-picked'],
    ['bots.delete', { file: join(workspace.home, 'config.toml') }, 'bot-not-listed'],
    ['bots.previewImport', { path: join(workspace.home, 'agents/clerk.md') }, 'not-picked'],
  ]) {
    expect(await callFrom(page, method, input)).toMatchObject({ problem: { code } })
  }
  expect(await textOf(workspace, 'clerk')).toBe(held)

  await botRow(page, '[Cc]lerk').click()
  await expect(page.getByRole('group', { name: 'Folder' })).toContainText(join(workspace.home, 'held'))
  await page.getByRole('button', { name: 'Remove a.txt' }).click()
  await page.getByRole('checkbox', { name: 'cscope' }).check()
  await expect
    .poll(() => settingsOf(workspace, 'clerk'))
    .toEqual({ folder: '../held', copy: [{ src: 'b.txt', dest: '/b' }], tools: ['./own.yaml', 'cscope'] })
})
