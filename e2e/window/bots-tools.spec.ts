import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'yaml'
import { botRow, callFrom, runTask, summaryIn } from '../support/bots-screen.ts'
import { callOf, observationsOf, replies } from '../support/calls.ts'
import { answerOpenDialog, answerQuestions } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { button, expectMarks, field, openTab, openTool } from '../support/tools-screen.ts'
import { expect, openScreen, test } from '../support/window.ts'

test.use({ startOn: 'Bots' })

const config = { llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } }

test('a bot gets limits, helpers, a memory and a log', async ({ workspace, launch }) => {
  await workspace.configure(config)
  await workspace.write('agents/clerk.md', '---\nname: Clerk\n---\nJob.')
  await workspace.write('server.log', 'ERROR disk full\n')
  const log = join(workspace.home, 'server.log')
  const note = callOf('memory', { command: 'create', path: 'disk.md', file_text: 'It fills <b>weekly</b>.' })
  const { app, page, model } = await launch(replies({ command: 'cat /var/log/server.log' }, note))
  const saved = () => parse(readFileSync(join(workspace.home, 'agents/clerk.md'), 'utf8').split('---')[1])

  await botRow(page, 'Clerk').click()
  await field(page, 'US dollars').pressSequentially('0.05')
  await field(page, 'Tokens in all').fill('90000')
  await page.getByRole('checkbox', { name: 'memory' }).check()
  await page.getByRole('combobox', { name: 'Delegate' }).click()
  await page.getByRole('option', { name: 'bots that I choose' }).click()
  await expect.poll(() => saved().delegates).toEqual([])
  await page.getByRole('group', { name: 'Bots to delegate to' }).getByRole('checkbox', { name: 'Reading' }).check()
  await expect.poll(saved).toMatchObject({ max_cost_usd: 0.05, max_total_tokens: 90_000, delegates: ['reading'] })

  expect(await callFrom(page, 'bots.run', { bot: 'clerk', task: 'Why?', log })).toMatchObject({
    problem: { code: 'not-picked' },
  })
  await answerOpenDialog(app, log)
  await button(page, 'Add a log…').click()
  await expect(summaryIn(page)).toContainText(/the log “server.log”.*like itself and Reading.*90,000 tokens or \$0.05/)
  await checkScreen(page, 'bots-helpers')

  // The scripted model has no price.
  await field(page, 'US dollars').clear()
  await runTask(page, 'Why?')
  await expect.poll(() => model.requests.length, { timeout: 30_000 }).toBe(3)
  expect(observationsOf(model)).toEqual(['ERROR disk full\n', 'Saved disk.md.'])

  await openScreen(page, 'Bots')
  await button(page, 'Notes…').click()
  await expect(page.getByRole('dialog')).toContainText('It fills <b>weekly</b>.')
  await checkScreen(page, 'bots-notes')
  await button(page, 'Clear notes').click()
  await expect.poll(() => existsSync(join(workspace.home, 'memory/clerk'))).toBe(false)
})

test('an external tool is shown as one, and runs only after a yes', async ({ workspace, launch }) => {
  await workspace.configure(config)
  const mark = join(workspace.folder, 'installed')
  const keys = `tool_type: external\ninstall_commands: [touch ${mark}]\ncommand: [echo, "{text}"]\nparameters: {text: Any}`
  await workspace.write('tools/shout.yaml', `name: shout\nusage_instructions_to_llm: Shout.\n${keys}`)
  const { app, page } = await launch(undefined, { XDG_CONFIG_HOME: join(workspace.home, '..', 'config') })

  await botRow(page, 'Reading').click()
  await page.getByRole('checkbox', { name: /shout.*outside the sandbox/ }).check()
  await expect(summaryIn(page)).toContainText('Run shout on this computer, outside the sandbox')
  let asked = await answerQuestions(app, 'cancel')
  await runTask(page, 'Shout')
  await expect(page.getByRole('form', { name: 'Run Reading' }).getByRole('alert')).toContainText('not trusted')
  expect(await asked()).toEqual([
    expect.stringContaining(`install: touch ${mark}\n• when the bot calls it: echo {text}`),
  ])
  expect(existsSync(mark)).toBe(false)
  await checkScreen(page, 'bots-external')

  await openTool(page, 'shout')
  await expect(page.getByRole('note')).toContainText('outside the sandbox')
  asked = await answerQuestions(app, 'yes')
  await button(page, 'Verify').click()
  await expectMarks(page, 'Passed')
  expect(await asked()).toHaveLength(1)
  expect(existsSync(mark)).toBe(true)
  await openTab(page, 'Try it')
  await expect(button(page, 'Open terminal')).toBeDisabled()
  await checkState(page, 'tools-external')
})
