import { startRun } from '../support/bots-screen.ts'
import { answerQuestions } from '../support/native.ts'
import {
  button,
  expectStatus,
  heldReply,
  openTab,
  readFrom,
  region,
  repliesTo,
  runTask,
  setUpBot,
} from '../support/run-view.ts'
import { checkScreen } from '../support/screen-check.ts'
import { readTerminal } from '../support/terminal.ts'
import { field, openTool } from '../support/tools-screen.ts'
import { expect, openScreen, test, WHILE_PREPARING } from '../support/window.ts'

const note = { text: 'Writing it down.', command: 'echo "buy $((3 + 4))" | tee note.txt' }

/** Playwright gives a crashed page up for good, so this goes through the main process. Callers repeat a failure. */
const inPage = (app, script: string) =>
  app
    .evaluate(({ BrowserWindow }, script) => {
      const { webContents } = BrowserWindow.getAllWindows()[0]
      return webContents.isCrashed() || webContents.isLoading() ? '' : webContents.executeJavaScript(script)
    }, script)
    .catch(String)
const expectOnScreen = (app, text: string) => expect.poll(() => inPage(app, 'document.body.innerText')).toContain(text)

function press(app, name: string) {
  const click = (name) => {
    const button = [...document.querySelectorAll('button')].find(({ innerText }) => innerText.trim().startsWith(name))
    for (const type of ['mousedown', 'click']) button?.dispatchEvent(new MouseEvent(type, { bubbles: true }))
    return button?.disabled === false
  }
  return expect.poll(() => inPage(app, `(${click})('${name}')`), { message: name }).toBe(true)
}

const crashPage = (app) =>
  app.evaluate(({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]
    process.kill(webContents.getOSProcessId(), 'SIGKILL')
    return new Promise((resolve) => webContents.once('render-process-gone', () => resolve(undefined)))
  })

test('when the page crashes, the run goes on, and the window comes back where it was', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace, { sandbox: 'docker' })
  await workspace.write('tools/counter.yaml', 'name: counter\nusage_instructions_to_llm: Count.\n')
  const second = heldReply({ command: 'echo "and $((4 + 4))" | tee -a note.txt' })
  const launched = await launch(repliesTo({ 'Take a note': [note, second, { text: 'It is noted.' }] }))
  const { app, page, model } = launched
  await openTool(page, 'counter')
  await field(page, 'Description').fill('Half a thought')
  await startRun(launched, { folder: workspace.folder, task: 'Take a note' })
  await expect.poll(() => model.requests.length, WHILE_PREPARING).toBe(2)

  await crashPage(app)
  second.release()
  await expectOnScreen(app, 'It is noted.')
  expect(model.requests).toHaveLength(3)
  await press(app, 'Changes')
  await press(app, 'Apply all')
  await expect.poll(() => readFrom(workspace, 'note.txt')).toBe('buy 7\nand 8\n')
  await press(app, 'Tools')
  await expectOnScreen(app, 'Unsaved')
  await expect
    .poll(() => inPage(app, `[...document.querySelectorAll('input, textarea')].map(({ value }) => value)`))
    .toContain('Half a thought')
})

test('a page that keeps crashing is reloaded only when the user says so', async ({ launch }) => {
  const { app } = await launch()
  const asked = await answerQuestions(app, 'yes')
  for (const questions of [0, 0, 1]) {
    await crashPage(app)
    await expectOnScreen(app, 'Automations')
    const expected = Array(questions).fill(expect.stringMatching(/keeps crashing.*\nRuns go on/))
    await expect.poll(() => asked().catch(String)).toEqual(expected)
  }
})

test('after a crash of the whole app the run shows as interrupted, with its changes', async ({ workspace, launch }) => {
  await setUpBot(workspace)
  const crashing = await launch(repliesTo({ 'Take a note': [note, { hang: true }] }))
  await runTask(crashing, workspace, 'Take a note', 'Running')
  await expect.poll(() => crashing.model.requests.length).toBe(2)
  const closed = crashing.app.waitForEvent('close')
  process.kill(await crashing.app.evaluate(() => process.pid), 'SIGKILL')
  await closed

  const { page } = await launch()
  await openScreen(page, 'Runs')
  await expectStatus(page, 'Interrupted')
  await expect(page.getByRole('alert')).toContainText('Botyard closed while this run was going')
  await expect(region(page, 'Selected change')).toContainText('buy 7')
  await checkScreen(page, 'run-interrupted')
  expect(await readTerminal(page)).toContain('buy 7')
  await openTab(page, 'Changes')
  await button(page, 'Apply all').click()
  await expect.poll(() => readFrom(workspace, 'note.txt')).toBe('buy 7\n')
})
