import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { KEYRING_NEEDS, lacksKeyring, startKeyring } from '../support/keyring.ts'
import { answerQuestions } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { botyard, filesHolding, NO_KEYS, openSettings, saveAndTest } from '../support/settings-screen.ts'
import { expect, test as base } from '../support/window.ts'

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async keyring({}, use) {
    base.skip(lacksKeyring, KEYRING_NEEDS)
    const keyring = await startKeyring()
    await use(keyring)
    await keyring.stop()
  },
})

const RUN = ['run', 'Say hello', '--bot', 'reading']
const hello = () => ({ text: 'Hello.' })
const storage = (page) => page.getByRole('group', { name: 'Key storage' })

test.beforeEach(({ workspace }) =>
  workspace.configure({ llm: { provider: 'anthropic', model: 'scripted' }, sandbox: { kind: 'builtin' } }),
)

test('the command line uses a key saved in the window, until the keyring is locked', async ({
  keyring,
  workspace,
  launch,
}) => {
  const { app, page, model } = await launch(hello, { ...NO_KEYS, ...keyring.env })
  const key = model.env.ANTHROPIC_API_KEY
  const env = { ...model.env, ...NO_KEYS, ...keyring.env }
  await expect(page.getByRole('contentinfo')).toContainText('anthropic/scripted is not ready')

  const form = await saveAndTest(page, 'Anthropic', { 'API key': key })
  await expect(form).toContainText('Connected. It offers 3 models.')
  await expect(form.getByLabel('API key')).toHaveValue('')
  await expect(page.getByRole('contentinfo')).not.toContainText('not ready')
  await checkScreen(page, 'settings-models')
  await openSettings(page, 'Secrets')
  await expect(storage(page)).toContainText("This computer's keyring unlocks them")
  await app.close()

  expect(await botyard(workspace.home, env, ...RUN)).toMatchObject({ status: 0, stdout: 'Hello.\n' })
  expect(filesHolding(workspace.home, key)).toEqual([])

  keyring.lock()
  const refused = await botyard(workspace.home, env, ...RUN)
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('Unlock the keyring') })
})

test('a keyring that hangs holds up neither the window nor quitting', async ({ keyring, launch }) => {
  const first = await launch(hello, { ...NO_KEYS, ...keyring.env })
  await expect(await saveAndTest(first.page, 'Anthropic', { 'API key': 'any-key' })).toContainText('did not accept')
  await first.app.close()
  keyring.freeze()

  const { app, page } = await launch(hello, { ...NO_KEYS, ...keyring.env })
  await openSettings(page, 'Secrets')
  await expect(storage(page)).toContainText('Waiting for')
  await expect(await saveAndTest(page, 'Ollama', {})).toContainText('Connected.')
  await openSettings(page, 'Secrets')
  await expect(storage(page)).toContainText('Waiting for')
  const asking = Number(execFileSync('pgrep', ['-P', String(app.process().pid), '-f', 'node.mojom.NodeService']))
  await app.close()
  const stateOf = (pid) => spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim()
  await expect.poll(() => stateOf(asking)).toMatch(/^Z?$/)
})

test('with no keyring, keys are kept until quitting or behind a passphrase', async ({ workspace, launch }) => {
  const first = await launch(hello, NO_KEYS)
  const key = first.model.env.ANTHROPIC_API_KEY
  const vault = join(workspace.home, 'vault.json')
  let { page } = first

  const form = await saveAndTest(page, 'Anthropic', { 'API key': key })
  await expect(form.getByRole('alert')).toContainText('no keyring')
  await expect(storage(page)).toContainText('This computer has no keyring')
  await checkState(page, 'settings-no-keyring')
  await page.getByRole('button', { name: 'Keep until I quit' }).click()
  await expect(storage(page)).toBeHidden()
  await expect(await saveAndTest(page, 'Anthropic', {})).toContainText('Connected.')
  expect(existsSync(vault)).toBe(false)

  await openSettings(page, 'Secrets')
  await expect(storage(page)).toContainText('Keys are kept until you quit')
  await page.getByLabel('New passphrase').fill('crème brûlée at noon')
  await page.getByLabel('Repeat it').fill('creme')
  await page.keyboard.press('Enter')
  await expect(storage(page).getByRole('alert')).toContainText('differ')
  await page.getByLabel('Repeat it').fill('crème brûlée at noon')
  await page.keyboard.press('Enter')
  await expect(storage(page)).toContainText('Your keys are encrypted')
  await first.app.close()
  expect(filesHolding(workspace.home, key)).toEqual([])

  const saved = readFileSync(vault, 'utf8')
  page = (await launch(hello, { ...first.model.env, ...NO_KEYS })).page
  await page
    .getByRole('contentinfo')
    .getByRole('button', { name: /not ready/ })
    .click()
  await page.getByLabel('Passphrase').fill('a wrong guess')
  await page.keyboard.press('Enter')
  await expect(storage(page).getByRole('alert')).toContainText('does not open the vault')
  await checkScreen(page, 'settings-locked')
  expect(readFileSync(vault, 'utf8')).toBe(saved)
  await page.getByLabel('Passphrase').fill('crème brûlée at noon')
  await page.keyboard.press('Enter')
  await expect(storage(page)).toBeHidden()
  await expect(await saveAndTest(page, 'Anthropic', {})).toContainText('Connected.')
})

test('a damaged vault is left alone until the user starts afresh, and then takes secrets', async ({
  workspace,
  launch,
}) => {
  const vault = join(workspace.home, 'vault.json')
  writeFileSync(vault, '{"version":1,"lock"')
  await workspace.write(
    'tools/search.yaml',
    'name: web_search\nusage_instructions_to_llm: Search.\nenv_variables: [SEARCH_KEY, SEARCH_ID]\n',
  )
  const { app, page } = await launch(hello, { BOTYARD_VAULT_PASSWORD: 'a long passphrase' })
  await openSettings(page, 'Secrets')
  await expect(storage(page)).toContainText('is damaged')
  await checkState(page, 'settings-damaged-vault')

  const asked = await answerQuestions(app, 'cancel')
  await page.getByRole('button', { name: 'Start afresh' }).click()
  await expect.poll(asked).toHaveLength(1)
  expect(readFileSync(vault, 'utf8')).toBe('{"version":1,"lock"')
  await answerQuestions(app, 'yes')
  await page.getByRole('button', { name: 'Start afresh' }).click()
  await expect(storage(page)).toContainText('Nothing is saved yet')
  expect(readdirSync(join(workspace.home, 'trash'))).toEqual([expect.stringContaining('vault.json')])

  const row = page.getByRole('listitem', { name: 'SEARCH_KEY' })
  await expect(row).toContainText('For web_searchNot set')
  await row.getByRole('button', { name: 'Set' }).click()
  await page.keyboard.type('search-secret-41')
  await page.keyboard.press('Enter')
  await expect(row).toContainText('Saved')
  await checkScreen(page, 'settings-secrets')
  await row.getByRole('button', { name: 'Remove' }).click()
  await checkScreen(page, 'settings-remove-secret')
  await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click()
  await expect(row).toContainText('Not set')
})
