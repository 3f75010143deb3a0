import { dirname } from 'node:path'
import { botRow, chooseBotAction, summaryIn } from '../support/bots-screen.ts'
import { callOf, replies } from '../support/calls.ts'
import { startListener } from '../support/listener.ts'
import {
  button,
  expectStatus,
  followUp,
  heldReply,
  openTab,
  region,
  repliesTo,
  runTask,
  setUpBot,
} from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, needsDocker, openScreen, test, WHILE_PREPARING } from '../support/window.ts'

const plan = (...statuses: string[]) =>
  callOf('update_plan', {
    steps: ['Read the notes', 'Write the list', 'Check it'].map((text, index) => ({ text, status: statuses[index] })),
  })

test('a running bot shows its plan and changes, takes a message, and asks a question', async ({
  launch,
  workspace,
}) => {
  await setUpBot(workspace, {}, { 'list.txt': 'tea\n' })
  const thinking = heldReply({ command: 'echo milk >> list.txt' })
  const launched = await launch(
    repliesTo({
      'Write the shopping list': [
        { ...plan('done', 'doing', 'todo'), command: 'echo rice >> list.txt; echo 7 >/tmp/n' },
        thinking,
      ],
      'Add milk too': [
        callOf('ask_user', { question: 'How much milk do you need?', choices: ['One litre', 'Two litres'] }),
        callOf('ask_user', { question: 'Which shop?' }),
        plan('done', 'done', 'done'),
        { text: 'The list is ready.' },
      ],
      'What was the number?': [{ command: 'cat /tmp/n' }, { text: 'Shall I look again?' }],
    }),
  )
  const { page, model } = launched
  await runTask(launched, workspace, 'Write the shopping list', 'Running')
  await expect(page.getByRole('group', { name: 'Plan' })).toContainText('1 of 3')
  await openTab(page, 'Changes')
  await expect(region(page, 'Changes')).toContainText('1 change so far')
  await expect(region(page, 'Selected change')).toContainText('rice')
  await expect(button(page, 'Apply all')).toBeHidden()
  await page.getByRole('textbox', { name: 'Message to the bot' }).fill('Add milk too')
  await page.keyboard.press('Enter')
  await expect(region(page, 'Steps')).toContainText('Add milk tooThe bot has not read this yet.')
  await checkState(page, 'run-steering')

  thinking.release()
  await expectStatus(page, 'Waiting for you')
  await expect(region(page, 'Selected change')).toContainText('milk')
  await checkScreen(page, 'run-question')
  await button(region(page, 'Question'), 'Two litres').click()
  await expect(region(page, 'Question')).toContainText('Which shop?')
  await page.getByRole('textbox', { name: 'Your answer' }).fill('The corner one')
  await page.keyboard.press('Enter')
  await expectStatus(page, 'Done')
  await button(page, 'Apply all').click()
  await expect(button(page, 'Undo all')).toBeVisible()
  expect(JSON.stringify(model.requests.at(-1))).toMatch(/Add milk too.*answered: Two litres.*answered: The corner one/)

  await followUp(page, 'What was the number?')
  await expectStatus(page, 'Needs an answer')
  expect(model.requests.at(-1).lastObservation).toBe('7\n')
})

test('a run that reaches its limit says what is left, continues, and can be scheduled', async ({
  launch,
  workspace,
}) => {
  await setUpBot(workspace, { max_tool_iterations: 2 })
  const launched = await launch(
    replies(
      { command: 'touch a' },
      { text: 'Not done: b is left.' },
      { command: 'touch b' },
      { text: 'Both are there.' },
    ),
  )
  const { page } = launched
  await runTask(launched, workspace, 'Make a and b', 'Reached a limit')
  await expect(region(page, 'Result')).toContainText('b is left')
  await expect(page.getByRole('main')).not.toContainText('--')
  await checkScreen(page, 'run-at-limit')
  await button(page, 'Continue').click()
  await expectStatus(page, 'Done')
  await expect(region(page, 'Result')).toContainText('2 changes to review')

  await page.getByRole('button', { name: /^More/ }).click()
  await page.getByRole('menuitem', { name: 'Schedule this…' }).click()
  const dialog = page.getByRole('dialog', { name: 'New schedule' })
  await expect(dialog.getByRole('textbox', { name: 'Task' })).toHaveValue('Make a and b')
  await expect(dialog).toContainText(workspace.folder)
  await button(dialog, 'Save').click()
  await expect(region(page, 'Schedule')).toContainText(`Make a and bBotWriting on ${workspace.folder}`)

  await openScreen(page, 'Bots')
  await botRow(page, 'Reading').click()
  await chooseBotAction(page, 'Schedule this…')
  await expect(dialog.getByRole('combobox', { name: 'Bot' })).toHaveText('Reading')
  await dialog.getByRole('textbox', { name: 'Task' }).fill('Read on')
  await button(dialog, 'Save').click()
  await expect(region(page, 'Schedule')).toContainText('Read onBotReading')
})

test('a new host holds the connection until it is allowed or refused, and the receipt tells of both', async ({
  launch,
  workspace,
}) => {
  needsDocker()
  test.slow()
  const [wanted, unwanted] = [await startListener(), await startListener()]
  await setUpBot(workspace, { sandbox: 'docker', ask_for_hosts: true }, { '.env': 'API_KEY=hunter2-93Xk' })
  const launched = await launch(replies({ command: `curl -s ${wanted.url}; curl -s ${unwanted.url}; cat .env` }))
  const { page } = launched
  await runTask(launched, workspace, 'Fetch the prices', /Preparing|Running|Waiting/)
  await expect(region(page, 'New host')).toContainText(`Allow ${wanted.host}?`, WHILE_PREPARING)
  expect(wanted.connections).toBe(0)
  await checkScreen(page, 'run-new-host')
  await button(page, 'Allow for this bot').click()
  await expect(region(page, 'New host')).toContainText(unwanted.host)
  await button(page, 'Don’t allow').click()
  await expectStatus(page, 'Done')
  await expect(region(page, 'Result')).toContainText(/reached.*the answer was no/s)
  expect([wanted.connections, unwanted.connections]).toEqual([1, 0])
  for (const listener of [wanted, unwanted]) listener.close()

  await openTab(page, 'Receipt')
  const receipt = `models.*2 requests.*contacted${wanted.host}: sent.*refused${unwanted.host}.*usedYour key.*withheldThe values in .env`
  await expect(region(page, 'Receipt')).toContainText(new RegExp(receipt))
  await checkScreen(page, 'run-receipt')

  await openScreen(page, 'Bots')
  await page.getByLabel('Allowed hosts').fill('https://Example.test/')
  await page.keyboard.press('Enter')
  await expect(summaryIn(page)).toContainText(`Contact ${wanted.host}, example.test`)
  await checkState(page, 'bots-hosts')
  await button(page, `Remove ${wanted.host}`).click()
  await expect(summaryIn(page)).not.toContainText(wanted.host)
})

test('a rate limit is counted down, and Stop ends the wait', async ({ workspace, launch }) => {
  await setUpBot(workspace)
  const launched = await launch(() => ({ status: 429, retryAfter: 600 }))
  const { page, model } = launched
  await runTask(launched, workspace, 'Count', 'Running')
  const steps = region(page, 'Steps')
  await expect(steps).toContainText(/limiting requests\. Asking again in 9:5\d/)
  await checkState(page, 'run-rate-limit')
  await page.getByRole('button', { name: 'Stop', exact: true }).click()
  await expectStatus(page, 'Stopped')
  await expect(steps).not.toContainText('Asking again')
  expect(model.requests).toHaveLength(1)
})

test('a notification that cannot be shown makes the window flash, and a dialog opens where the last one ended', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace)
  const answer = heldReply({ text: 'Done.' })
  const launched = await launch(repliesTo({ Count: [answer] }))
  const { app, page } = launched
  await runTask(launched, workspace, 'Count', 'Running')
  await openScreen(page, 'Forms')
  await app.evaluate(({ BrowserWindow, Notification, dialog }) => {
    Notification.prototype.show = function () {
      this.emit('failed', {}, 'The app is not signed.')
    }
    BrowserWindow.getAllWindows()[0].flashFrame = (on) => (globalThis.isFlashing = on)
    dialog.showOpenDialog = async (_, { defaultPath }) => ((globalThis.openedAt = defaultPath), { canceled: true })
  })
  answer.release()
  await expect.poll(() => app.evaluate(() => globalThis.isFlashing)).toBe(true)
  await page
    .getByRole('button', { name: /^(Add|Choose) files/ })
    .first()
    .click()
  await expect.poll(() => app.evaluate(() => globalThis.openedAt)).toBe(dirname(workspace.folder))
})
