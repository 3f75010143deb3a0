import { readdir, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { answerSaveDialog, chooseMenuItem } from '../support/native.ts'
import {
  button,
  expectStatus,
  followUp,
  heldReply,
  historyRows,
  readFrom,
  region,
  repliesTo,
  runTask,
  setUpBot,
  startBotyard,
} from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { storeRun } from '../support/stored-runs.ts'
import { readTerminal } from '../support/terminal.ts'
import { expect, openScreen, test, untilMenuIsGone } from '../support/window.ts'

const noting = [
  { text: 'Writing it down.', command: 'echo "buy $((3 + 4))" | tee note.txt' },
  { text: 'It is **noted**.' },
]

async function choose(page, menu, item) {
  await button(page, menu).click()
  await page.getByRole('menu').getByText(item, { exact: true }).click()
  await untilMenuIsGone(page)
}

test('search and filters cover every run, and the keyboard walks the list', async ({ workspace, launch }) => {
  await setUpBot(workspace)
  storeRun(workspace.home, 0, { task: 'Sum up the café receipts', botName: 'Reading', result: 'The total is 412.' })
  storeRun(workspace.home, 1, { task: 'Rename the holiday photos', outcome: 'failed' })
  for (let minute = 2; minute < 250; minute++) storeRun(workspace.home, minute, { task: `File invoice ${minute}` })
  storeRun(workspace.home, 250, { task: 'Check every page of the manual', steps: 1000 })
  const launched = await launch(repliesTo({ 'Take a note': noting }))
  const { app, page } = launched
  await runTask(launched, workspace, 'Take a note')
  const rows = historyRows(page)

  await chooseMenuItem(app, 'Find')
  await expect(page.getByRole('searchbox', { name: 'Search runs' })).toBeFocused()
  await page.keyboard.type('412 CAFE')
  await expect(rows).toHaveText([/café receipts/])
  await page.keyboard.type(' zebra')
  await button(page, 'Show all runs').click()

  await choose(page, 'Filter runs', 'Failed')
  await expect(rows).toHaveText([/holiday photos/])
  await rows.click()
  await expect(page.getByRole('alert')).toContainText('could not be reached')
  await button(page, 'Filter runs').click()
  await checkScreen(page, 'history-filter')
  await page.keyboard.press('Escape')
  await button(page, 'Remove the filter Failed').click()
  await choose(page, 'Filter runs', 'Changes waiting')
  await expect(rows).toHaveText([/Take a note/])
  await button(page, 'Remove the filter Changes waiting').click()
  await button(page, 'Filter runs').click()
  await page.getByRole('menu').getByText('Bot', { exact: true }).click()
  await page.getByRole('menuitemcheckbox', { name: 'Reading' }).click()
  await expect(rows).toHaveText([/café receipts/])
  await button(page, 'Remove the filter Reading').click()

  const list = page.getByRole('listbox', { name: 'History' })
  await expect(rows.first()).toContainText('Take a note')
  await list.press('Home')
  await list.press('ArrowDown')
  const steps = region(page, 'Steps')
  await expect(steps.getByText('Finished in 1,000 steps')).toBeInViewport()
  expect(await steps.getByRole('listitem').count()).toBeLessThan(100)
  await steps.press('Home')
  await expect(steps.getByText('part 1', { exact: true })).toBeInViewport()
  await expect(async () => {
    await list.press('End')
    await expect(region(page, 'Result')).toContainText('The total is 412.', { timeout: 500 })
  }).toPass()
})

test('a run reopens as it looked, and is exported, run again and deleted', async ({ workspace, launch }) => {
  await setUpBot(workspace)
  const script = repliesTo({ 'Take a note': noting, Thanks: [{ text: 'You are welcome.' }] })
  const first = await launch(script)
  await openScreen(first.page, 'Runs')
  await expect(first.page.getByText('No runs yet')).toBeVisible()
  await checkState(first.page, 'history-empty')
  await runTask(first, workspace, 'Take a note')
  await followUp(first.page, 'Thanks')
  async function looks(page) {
    await expect(region(page, 'Result')).toContainText(/You are welcome.*note.txt/s)
    await expect(region(page, 'Steps')).toContainText('Finished in')
    const text = await page.getByRole('main').ariaSnapshot()
    return [text.slice(text.indexOf('region "Runs"')), (await readTerminal(page)).trim()]
  }
  const live = await looks(first.page)
  await first.app.close()

  const { app, page } = await launch(script)
  await openScreen(page, 'Runs')
  expect(await looks(page)).toEqual(live)

  async function exportTo(item, name) {
    await answerSaveDialog(app, join(workspace.folder, name))
    await choose(page, 'More actions', item)
  }
  await exportTo('Export transcript…', 'run.md')
  await expect(page.getByText('Saved as run.md')).toBeVisible()
  expect(await readFrom(workspace, 'run.md')).toMatch(/Take a note.*```sh\necho.*buy 7.*\*\*noted.*Thanks.*welcome/s)
  await exportTo('Export as JSON…', 'run.json')
  await expect(page.getByText('Saved as run.json')).toBeVisible()
  expect(JSON.parse(await readFrom(workspace, 'run.json')).runs).toHaveLength(2)
  await exportTo('Export transcript…', 'missing/run.md')
  await expect(page.getByRole('alert')).toContainText('Choose another place')

  await rename(workspace.folder, `${workspace.folder}-moved`)
  await button(page, 'Run again').click()
  await expect(page.getByRole('alert')).toContainText('There is no folder at')
  await rename(`${workspace.folder}-moved`, workspace.folder)
  await button(page, 'Run again').click()
  await expect(region(page, 'Result')).toContainText('It is noted.')
  await expect(historyRows(page)).toHaveCount(2)

  await button(page, 'Review').click()
  await button(page, 'Apply all').click()
  await choose(page, 'More actions', 'Delete…')
  const question = page.getByRole('alertdialog')
  await expect(question).toContainText('no longer be able to undo 1 applied change')
  await button(question, 'Delete').click()
  await expect(region(page, 'Result')).toContainText('You are welcome.')
  await choose(page, 'More actions', 'Delete…')
  await expect(question).toContainText(/and its 1 follow-up.*1 change that you have not applied will be lost/s)
  await checkScreen(page, 'history-delete')
  await button(question, 'Delete').click()
  await expect(page.getByText('No runs yet')).toBeVisible()
  expect(await readdir(join(workspace.home, 'runs'), { recursive: true })).toEqual(['.deleted'])
  expect(await readFrom(workspace, 'note.txt')).toBe('buy 7\n')
})

test("the command line's runs appear as they go, and can be followed up", async ({ workspace, launch }) => {
  await setUpBot(workspace)
  const [step, ending] = noting.map(heldReply)
  const reading = [{ command: 'cat note.txt /data/extra.png | head -1' }, { text: 'Read.' }]
  const launched = await launch(repliesTo({ Note: [step, ending], Read: reading, Hang: [{ hang: true }] }))
  const { page, model } = launched
  await openScreen(page, 'Runs')
  await expect(page.getByText('No runs yet')).toBeVisible()

  const relative = [
    '--bot',
    'home/agents/writing.md',
    '--folder',
    'scans',
    '--copy',
    'scans/equipment-loan.png:/data/extra.png',
  ]
  const noter = startBotyard(launched, workspace, 'run', 'Note', ...relative)
  await expect(page.getByText('started outside the app')).toBeVisible()
  await button(page, 'More actions').click()
  await expect(page.getByRole('menuitem', { name: /Delete/ })).toBeDisabled()
  await page.keyboard.press('Escape')
  step.release()
  await expect(region(page, 'Terminal')).toContainText('buy 7')
  ending.release()
  await expect(region(page, 'Result')).toContainText('It is noted.')
  expect(await noter.done).toBe(0)

  await followUp(page, 'Read')
  await expect(region(page, 'Result')).toContainText('Read.')
  expect(model.requests.at(-1).lastObservation).toBe('buy 7\n')

  const hanger = startBotyard(launched, workspace, 'run', 'Hang', '--bot', 'writing')
  await historyRows(page).filter({ hasText: 'Hang' }).click()
  await expectStatus(page, 'Running')
  hanger.child.kill('SIGKILL')
  await expectStatus(page, 'Interrupted')
})
