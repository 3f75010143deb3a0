import { answerQuestions } from '../support/native.ts'
import { delegate } from '../support/replies.ts'
import { button, expectStatus, readFrom, region, repliesTo, runTask, setUpBot } from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, test } from '../support/window.ts'

test('children are nested with their cost, Stop stops them all, and Resume goes on', async ({ workspace, launch }) => {
  await setUpBot(workspace, { delegates: ['reading'], access: 'read-write' }, { 'notes.txt': 'Rent is due in May.' })
  await workspace.configure({
    llm: { provider: 'openai', model: 'scripted' },
    models: { 'openai/scripted': { input_price: 1000, output_price: 2000 } },
    sandbox: { kind: 'builtin' },
  })
  const [task, find, write, check] = ['Make a calendar', 'Find the dates', 'Write calendar.txt', 'Check its spelling']
  const scripted = repliesTo({
    [task]: [{ text: 'First, the dates.', ...delegate(find, { bot: 'reading' }) }, delegate(write)],
    [find]: [{ command: 'cat notes.txt' }, { text: 'There is one: **rent**, in May.' }],
    [write]: [{ command: 'echo May: rent >> calendar.txt' }, delegate(check)],
    [check]: [{ text: 'Reading it now', hang: 'mid-stream' }],
  })
  const launched = await launch((asked) =>
    asked.messages.at(-1).text.includes('was interrupted') ? { text: 'It is written.' } : scripted(asked),
  )
  const { app, page, model } = launched
  await answerQuestions(app, 'yes')
  await runTask(launched, workspace, task, 'Running')

  const steps = region(page, 'Steps')
  await expect(steps.locator('[data-depth="2"]').last()).toContainText('Reading it now')
  await expect(steps.getByRole('group', { name: 'Delegated to Reading' })).toContainText(
    'in its own sandbox2 steps, 30 tokens, cost $0.04',
  )
  await expect(steps.locator('[data-depth="1"]', { hasText: 'cat notes.txt' })).toBeVisible()
  await expect(page.getByText('Cost $0.12')).toBeVisible()
  await checkScreen(page, 'run-delegating')

  await button(page, 'Stop').click()
  await expectStatus(page, 'Stopped')
  await button(page, 'Resume').click()
  await expectStatus(page, 'Done')
  await expect(page.getByRole('meter', { name: 'Steps' })).toHaveAttribute('aria-valuenow', '8')
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('echo May: rent')
  expect(await readFrom(workspace, 'calendar.txt')).toBe('May: rent\n')
  await checkState(page, 'run-resumed')
})
