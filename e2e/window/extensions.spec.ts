import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { answerOpenDialog, answerQuestions } from '../support/native.ts'
import { checkScreen } from '../support/screen-check.ts'
import { filesHolding, openSettings } from '../support/settings-screen.ts'
import { startTelegramServer, TOKEN } from '../support/telegram-server.ts'
import { expect, test } from '../support/window.ts'

const example = fileURLToPath(new URL('../../examples/word-count.ts', import.meta.url))

test('an extension and Telegram are set up in Settings, and work together at once', async ({ workspace, launch }) => {
  const telegram = await startTelegramServer()
  await workspace.write('old_tool.py', '')
  await workspace.configure({
    llm: { provider: 'openai', model: 'scripted' },
    sandbox: { kind: 'builtin' },
    extensions: { modules: ['old_tool'] },
    channels: { telegram: { api_url: telegram.url } },
  })
  const { app, page } = await launch(
    ({ turn, lastObservation }) =>
      turn === 0 ? { calls: [{ name: 'word_count', arguments: { text: 'one two' } }] } : { text: lastObservation },
    { BOTYARD_VAULT_PASSWORD: 'a long passphrase' },
  )
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  const slow = { timeout: 60_000 }

  await openSettings(page, 'Extensions')
  const rows = page.getByRole('region', { name: 'Your extensions' }).getByRole('listitem')
  await expect(rows).toHaveText([/is a Python module/])
  await workspace.write('refused.js', '')
  await answerOpenDialog(app, join(workspace.home, 'refused.js'))
  const asked = await answerQuestions(app, 'cancel')
  await button('Add extension…').click()
  await expect.poll(asked).toEqual([expect.stringContaining('outside the sandbox')])
  await answerOpenDialog(app, example)
  await answerQuestions(app, 'yes')
  await button('Add extension…').click()
  await expect(rows).toHaveText([/old_tool/, /Tool word_count/], slow)
  await checkScreen(page, 'settings-extensions')
  await rows.first().getByRole('button', { name: 'Remove' }).click()
  await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click()
  await expect(rows).toHaveText([/word-count/])

  await openSettings(page, 'Telegram')
  await page.getByLabel('Bot token').fill(TOKEN)
  await button('Save token').click()
  await page.getByRole('switch', { name: 'Answer in Telegram' }).click(slow)
  await expect(page.getByText('Connected as @test_bot.')).toBeVisible(slow)
  await page.getByLabel('User ids').fill('7')
  await button('Save ids').click()
  // The channel signs in afresh with its new list.
  await telegram.next('getMe')
  await telegram.next('getMe')
  telegram.write(7, 'Count')
  expect((await telegram.next()).text).toBe('{"words":2}')
  await checkScreen(page, 'settings-telegram')
  expect(filesHolding(workspace.home, TOKEN)).toEqual([])
  await telegram.close()
})
