import { execFile } from 'node:child_process'
import { readdir, readFile, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { root } from '../../scripts/setup/shell.js'
import { answers, drawOrderForm } from '../support/drawn-form.ts'
import { answerOpenDialog, answerSaveDialog } from '../support/native.ts'
import { startBotyard } from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { variablesFor } from '../support/test-workspace.ts'
import { expect, openScreen, test } from '../support/window.ts'

test.use({ startOn: 'Automations' })

const PATIENCE = { timeout: 90_000 }
const button = (page, name: string) => page.getByRole('button', { name, exact: true })
const call = (page, method, input) => page.evaluate((args) => window.botyard.call(...args), [method, input])
const closeWindow = (app) => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())

async function choose(page, label: string, option: string) {
  await page.getByRole('combobox', { name: label, exact: true }).click()
  await page.getByRole('option', { name: option, exact: true }).click()
}

test('a schedule is made in plain words, keeps the app open, and leaves changes to review', async ({
  workspace,
  launch,
}) => {
  await workspace.configure({ llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } })
  const script = ({ turn }) => (turn === 0 ? { command: 'echo 1 > count.txt' } : { text: 'Counted.' })
  const { app, page: first } = await launch(script, { XDG_CONFIG_HOME: join(workspace.home, 'xdg') })
  await expect(first.getByText('Nothing runs by itself yet')).toBeVisible()
  const timing = { kind: 'interval', seconds: 3600, timeZone: 'UTC' }
  const unpicked = { task: 'Go', bot: 'writing', folder: workspace.folder, timing }
  expect((await call(first, 'automations.saveSchedule', unpicked)).problem.code).toBe('not-picked')

  await button(first, 'Schedule a bot').click()
  await first.getByRole('textbox', { name: 'Task' }).fill('Count the new scans')
  await answerOpenDialog(app, workspace.folder)
  await button(first, 'Choose folder…').click()
  await choose(first, 'Repeat', 'At an interval')
  await first.getByRole('spinbutton', { name: 'Interval' }).fill('6')
  await expect(first.getByRole('dialog').getByRole('status')).toHaveText(/^Next: .+ · .+ · .+ · /)
  await checkScreen(first, 'automations-new')
  await button(first, 'Save').click()
  await expect(first.getByRole('heading', { name: 'Every 6 hours' })).toBeVisible()

  if (process.platform === 'linux') {
    await first.getByRole('switch', { name: 'Start at login' }).click()
    await expect(first.getByRole('switch')).toBeChecked()
    const entry = await readFile(join(workspace.home, 'xdg', 'autostart', 'botyard.desktop'), 'utf8')
    expect(entry).toMatch(/^Exec=.*BOTYARD_HOME=.*"--background"/m)
  }

  await closeWindow(app)
  await expect.poll(() => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length), PATIENCE).toBe(0)
  const [page] = await Promise.all([
    app.waitForEvent('window'),
    app.evaluate(({ app }) => app.emit('second-instance', {}, [])),
  ])
  await openScreen(page, 'Automations')
  await button(page, 'Run now').click()
  await expect(button(page, 'Review 1 change')).toBeVisible(PATIENCE)
  await checkScreen(page, 'automations-schedule')
  await button(page, 'Edit').click()
  await page.getByRole('textbox', { name: 'Task' }).fill('Count all scans')
  await button(page, 'Save').click()
  await button(page, 'Pause').click()
  await expect(page.getByRole('region', { name: 'Schedule' })).toContainText(/Count all scans.*None while it is paused/)
  await button(page, 'Review 1 change').click()
  await expect(page.getByRole('heading', { name: 'Count the new scans' })).toBeVisible()

  // With nothing active, closing the window quits.
  if (process.platform !== 'darwin') await Promise.all([app.waitForEvent('close'), closeWindow(app).catch(() => {})])
})

test('with the app and the daemon both running, missed slots fire once in all', async ({ workspace, launch }) => {
  await workspace.configure({ llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } })
  const launched = await launch(() => ({ text: 'Done.' }))
  const botyard = (...args: string[]) => startBotyard(launched, workspace, ...args)
  const place = (...parts: string[]) => join(workspace.home, 'automations', ...parts)
  expect(await botyard('schedules', 'add', 'Go', '--bot', 'reading', '--every', '86400').done).toBe(0)
  const daemon = botyard('daemon')
  try {
    await expect.poll(() => readdir(place('hosts')).catch(() => []), PATIENCE).toHaveLength(2)
    const file = place(
      'schedules',
      (await readdir(place('schedules'))).find((name) => name.endsWith('.json')),
    )
    const stored = async () => JSON.parse(await readFile(file, 'utf8'))
    const timing = { kind: 'interval', seconds: 86_400, from: new Date(Date.now() - 3.5 * 86_400_000), timeZone: 'UTC' }
    await writeFile(place('edited'), JSON.stringify({ ...(await stored()), timing, spentUntil: 0 }))
    await rename(place('edited'), file)
    await expect.poll(async () => (await stored()).last?.outcome, PATIENCE).toBe('done')
    await expect(launched.page.getByRole('region', { name: 'Schedule' })).toContainText('Done')
  } finally {
    daemon.child.kill()
    await daemon.done
  }
  expect(launched.model.requests).toHaveLength(1)
})

test('a watched folder fills a table, which can be exported', async ({ workspace, launch }) => {
  const cli = (...args: string[]) =>
    promisify(execFile)(process.execPath, [join(root, 'out', 'main', 'cli.js'), 'forms', ...args], {
      env: { ...process.env, ...variablesFor(workspace.home) },
    })
  const inHome = (name: string) => join(workspace.home, name)
  await writeFile(inHome('blank.pdf'), await drawOrderForm())
  await cli('extract', inHome('blank.pdf'), '--out', workspace.home)
  await cli('templates', 'save', 'Order', inHome('blank.json'))

  const { app, page } = await launch()
  await checkState(page, 'automations-empty')
  await button(page, 'Watch a folder').click()
  await answerOpenDialog(app, workspace.folder)
  await button(page, 'Choose folder…').click()
  await choose(page, 'Template', 'Order')
  await button(page, 'Save').click()
  await writeFile(join(workspace.folder, 'order.pdf'), await drawOrderForm(answers))
  await expect(page.getByRole('cell', { name: answers.Company_name })).toBeVisible(PATIENCE)
  await expect(page.getByText('equipment-loan.png was not read')).toBeVisible(PATIENCE)
  await checkScreen(page, 'automations-folder')

  await answerSaveDialog(app, inHome('table.csv'))
  await button(page, 'Export').click()
  await page.getByRole('menuitem', { name: 'CSV…' }).click()
  await expect(page.getByText('Saved as table.csv')).toBeVisible()
  expect(await readFile(inHome('table.csv'), 'utf8')).toContain(answers.Company_name)

  await button(page, 'Delete').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click()
  await expect(page.getByText('Nothing runs by itself yet')).toBeVisible()
})
