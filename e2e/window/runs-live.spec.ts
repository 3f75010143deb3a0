import { answerQuestions, chooseMenuItem } from '../support/native.ts'
import {
  button,
  expectStatus,
  heldReply,
  historyRows,
  openTab,
  readFrom,
  region,
  repliesTo,
  runTask,
  setUpBot,
  watchDesktop,
} from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, openScreen, test } from '../support/window.ts'

test('steps show thoughts, results and why a command was blocked; the terminal has colour, search and copy', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace)
  const task = 'Check the receipts and clear out the drafts'
  const replies = [
    {
      reasoning: 'There may be many, so I will count.',
      text: 'First, the receipts.',
      command: 'for n in $(seq 1 80); do echo receipt-$n.pdf; done',
    },
    { command: `printf '\\033[31mreceipt 12 has no date\\033[0m\\n'; false` },
    { text: 'Now the drafts.', command: 'rm -rf drafts' },
    { text: 'That was blocked, so I will move them', hang: 'mid-stream' },
  ]
  const launched = await launch(repliesTo({ [task]: replies }))
  const { app, page } = launched
  await runTask(launched, workspace, task, 'Running')

  const steps = region(page, 'Steps')
  await expect(steps).toContainText(/I will count.*Failed.*Exit code 1.*Blocked.*deletes a whole folder.*I will move/s)
  await expect(page.getByRole('main').getByText('Built-in sandbox')).toBeVisible()
  await expect(page.getByRole('meter', { name: 'Steps' })).toHaveAttribute('aria-valuenow', '4')
  await expect(page.getByText('Tokens 45')).toBeVisible()
  const terminal = region(page, 'Terminal')
  await expect(terminal.locator('.xterm-fg-1')).toHaveText('receipt 12 has no date')
  await checkScreen(page, 'run-live')
  await steps.locator('summary').filter({ hasText: 'Run a command' }).first().click()
  await expect(steps).toContainText('receipt-80.pdf')

  await button(terminal, 'Copy').click()
  const copied = () => app.evaluate(({ clipboard }) => clipboard.readText())
  await expect.poll(copied).toMatch(/^\$ for n in.*\nreceipt-1.pdf\n.*\nreceipt 12 has no date\n/s)
  await expect(terminal).not.toContainText('receipt-3.pdf')
  await chooseMenuItem(app, 'Find')
  await expect(terminal.getByRole('searchbox')).toBeFocused()
  await page.keyboard.type('RECEIPT-3.pdf')
  await expect(terminal).toContainText('receipt-3.pdf')
  await terminal.getByRole('button', { name: /^Cop/ }).click()
  await expect.poll(copied).toBe('receipt-3.pdf')
  await terminal.getByRole('searchbox').fill('invoice')
  await expect(terminal).toContainText('Not found')

  await chooseMenuItem(app, 'Stop')
  await expectStatus(page, 'Stopped')
})

test('a useless reply and a summary have rows, and limits on tokens and cost have meters', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace, { max_total_tokens: 1000, max_cost_usd: 2 })
  await workspace.configure({
    llm: { provider: 'openai', model: 'scripted' },
    sandbox: { kind: 'builtin' },
    models: { 'openai/scripted': { input_price: 10_000, output_price: 10_000 } },
  })
  const replies = [
    { command: 'echo 7 receipts' },
    { text: '' },
    { refuse: 'overflow' },
    { text: 'There are 7 receipts.' },
    { text: 'Done.' },
  ]
  const launched = await launch(() => replies.shift())
  const { page } = launched
  await runTask(launched, workspace, 'Count the receipts')

  const steps = region(page, 'Steps')
  await expect(steps).toContainText('This reply was of no use, and the model was told:')
  await steps.getByText('Notes that replace the earlier steps').click()
  await expect(steps).toContainText('There are 7 receipts.')
  await expect(page.getByRole('meter', { name: 'Tokens' })).toHaveAttribute('aria-valuetext', '60 of 1,000')
  await expect(page.getByRole('meter', { name: 'Cost' })).toHaveAttribute('aria-valuetext', '$0.60 of $2.00')
  await checkState(page, 'run-summary')
})

test('a bot that asks runs only the commands that are allowed', async ({ workspace, launch }) => {
  await setUpBot(workspace, { access: 'read-write', ask_before_commands: true })
  const task = 'Start an index of the scans'
  const replies = [
    { text: 'I will list them in a file.', command: 'ls *.png > index.txt' },
    { command: 'echo extra > extra.txt' },
    { text: 'I made the index only.' },
  ]
  const launched = await launch(
    repliesTo({ [task]: replies, Again: [{ command: 'echo 2 > two.txt' }, { text: 'Two.' }] }),
  )
  const { app, page, model } = launched
  await answerQuestions(app, 'yes')
  await runTask(launched, workspace, task, 'Waiting for you')
  const approval = region(page, 'Approval')
  const timeWorked = () => page.getByRole('meter', { name: 'Time' }).getAttribute('aria-valuenow')
  const before = await timeWorked()
  await checkScreen(page, 'run-approval')
  await page.reload()

  await expect(approval).toContainText('ls *.png > index.txt')
  expect(await timeWorked()).toBe(before)
  expect(await readFrom(workspace, 'index.txt')).toBeUndefined()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await expect(approval).toContainText('extra.txt')
  await button(approval, 'Don’t allow').click()

  await expect(region(page, 'Result')).toContainText('I made the index only.')
  await expect(region(page, 'Steps')).toContainText('Not allowed')
  expect(model.requests.at(-1).lastObservation).toContain('did not allow')
  expect(await readFrom(workspace, 'index.txt')).toBe('equipment-loan.png\n')
  expect(await readFrom(workspace, 'extra.txt')).toBeUndefined()

  await page.getByRole('textbox', { name: 'Follow-up message' }).fill('Again')
  await page.getByRole('checkbox', { name: 'Ask before each command' }).uncheck()
  await button(page, 'Send').click()
  await expect.poll(() => readFrom(workspace, 'two.txt')).toBe('2\n')
})

test('runs go at once, and one out of sight notifies when it needs an answer or ends', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace, { ask_before_commands: true })
  const [first, firstEnd] = [heldReply({ command: 'echo 1 > one.txt' }), heldReply({ text: 'First answer' })]
  const second = heldReply({ text: 'Second answer' })
  const launched = await launch(repliesTo({ First: [first, firstEnd], Second: [second] }))
  const { app, page } = launched
  const desktop = await watchDesktop(app)
  // A bare display has no window manager to give the focus.
  await app.evaluate(({ BrowserWindow }) => {
    BrowserWindow.getFocusedWindow = () => BrowserWindow.getAllWindows()[0]
  })
  await runTask(launched, workspace, 'First', 'Running')
  await runTask(launched, workspace, 'Second', 'Running')
  await expect(page.getByRole('navigation')).toContainText('Runs2')

  first.release()
  second.release()
  await expect(region(page, 'Result')).toContainText('Second answer')
  await expect(historyRows(page).getByRole('img', { name: 'Waiting for you' })).toBeVisible()
  expect(await desktop.notifications()).toEqual(['First: The bot is waiting for you to allow a command.'])

  await desktop.clickNotification()
  await button(page, 'Allow').click()
  await openTab(page, 'Changes')
  await expect(region(page, 'Changes')).toContainText('1 change so far')
  await openScreen(page, 'Bots')
  await expect(region(page, 'Steps')).toBeHidden()
  firstEnd.release()
  await expect.poll(desktop.notifications).toContain('First: The run is done. 1 change waits for review.')
  await desktop.clickNotification()
  await expect(region(page, 'Changes')).toContainText('one.txt')
})
