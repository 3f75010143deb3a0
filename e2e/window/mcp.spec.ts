import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { botRow, callFrom, runTask, summaryIn } from '../support/bots-screen.ts'
import { callOf, replies } from '../support/calls.ts'
import { everything, small } from '../support/mcp.ts'
import { answerQuestions } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { filesHolding, openSettings } from '../support/settings-screen.ts'
import { expect, openScreen, test, WHILE_PREPARING } from '../support/window.ts'

const TOKEN = 'pasted-token-1234'

test('a pasted server is agreed to, tested, and used by a bot', async ({ workspace, launch }) => {
  await workspace.configure({ llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } })
  const { app, page, model } = await launch(replies(callOf('mcp_everything__get-env', {})))
  const config = () => readFileSync(join(workspace.home, 'config.toml'), 'utf8')
  await callFrom(page, 'settings.keepKeysInMemory')

  await openSettings(page, 'MCP servers')
  await page.getByRole('button', { name: 'Paste JSON' }).click()
  const mcpServers = { everything: everything({ env: { API_KEY: TOKEN } }), broken: small('broken', { BROKEN: '1' }) }
  await page.getByRole('textbox', { name: 'JSON' }).fill(JSON.stringify({ mcpServers }))
  await page.getByRole('button', { name: 'Continue' }).click()
  await checkScreen(page, 'settings-mcp-form')

  const save = (name: string) =>
    page
      .getByRole('form', { name: `New server ${name}` })
      .getByRole('button', { name: 'Save and test' })
      .click()
  const asked = await answerQuestions(app, 'cancel')
  await save('broken')
  await expect.poll(asked).toEqual([expect.stringMatching(/mcp-server\.js[^]*outside the sandbox/)])
  expect(config()).not.toContain('broken')

  await answerQuestions(app, 'yes')
  await save('broken')
  const row = (name: string) => page.getByRole('listitem', { name, exact: true })
  await expect(row('broken')).toContainText('No database is configured', WHILE_PREPARING)
  await save('everything')
  await row('everything').getByRole('checkbox', { name: /^echo/ }).click(WHILE_PREPARING)
  await row('everything').getByRole('checkbox', { name: 'Ask before its tools run' }).click()
  await expect.poll(config).toContain('require_approval = ["mcp_everything__*"]')
  await checkScreen(page, 'settings-mcp')

  await answerQuestions(app, 'cancel')
  const replaced = await callFrom(page, 'settings.setSecret', { name: 'MCP_EVERYTHING_API_KEY', value: 'other' })
  expect(replaced.problem.code).toBe('not-agreed')
  await answerQuestions(app, 'yes')

  await openScreen(page, 'Bots')
  await botRow(page, 'Reading').click()
  await page.getByRole('group', { name: 'MCP servers' }).getByRole('checkbox', { name: 'everything' }).check()
  await expect(summaryIn(page)).toContainText('the MCP server everything, outside the sandbox')
  await checkState(page, 'bots-mcp')
  await runTask(page, 'Show the variables')
  await page.getByRole('button', { name: 'Allow', exact: true }).click(WHILE_PREPARING)
  await expect.poll(() => model.requests.at(-1)?.lastObservation, WHILE_PREPARING).toContain('"API_KEY": "[secret]"')
  expect(model.requests[0].tools).not.toContain('mcp_everything__echo')
  await app.close()
  expect(filesHolding(workspace.home, TOKEN)).toEqual([])
})
