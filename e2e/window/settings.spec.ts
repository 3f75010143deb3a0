import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { COMPANY_HOST, NO_PROXIES, startCompanyNetwork } from '../support/company-network.ts'
import { startModelServer } from '../support/model-server.ts'
import { answerQuestions } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { botyard, openProvider, openSettings, saveAndTest } from '../support/settings-screen.ts'
import { expect, needsDocker, test } from '../support/window.ts'

const WITH_VAULT = { BOTYARD_VAULT_PASSWORD: 'a long passphrase' }
const configOf = ({ home }) => readFileSync(join(home, 'config.toml'), 'utf8')

test('a model is picked from a live list by keyboard, and the config keeps its comments', async ({
  workspace,
  launch,
}) => {
  const written =
    '# Mine\n[providers.openai]\napi_key = "${MY_KEY}" # from the shell\nmodels = ["fine-tuned"]\n\n[later]\nx = 1\n'
  await workspace.write('config.toml', written)
  const { page, model } = await launch(undefined, { MY_KEY: 'a-wrong-key' })
  await page.getByRole('contentinfo').getByRole('button', { name: 'No default model' }).click()

  await page.getByRole('button', { name: 'Browse' }).press('Enter')
  const browser = page.getByRole('dialog', { name: 'Choose a model' })
  await expect(browser.getByRole('alert')).toContainText(
    'did not accept the API key.Check api_key under [providers.openai]',
  )
  await expect(browser.getByRole('button', { name: 'fine-tuned' })).toBeVisible()
  await checkState(page, 'model-picker-failure')
  await browser.getByRole('button', { name: 'Anthropic' }).press('Enter')
  await expect(browser.getByRole('button', { name: /^scripted/ })).toHaveText(model.catalog.hosted)
  await checkScreen(page, 'model-picker')
  await browser.getByRole('textbox', { name: 'Filter' }).fill('MINI')
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Enter')

  await expect(page.getByRole('contentinfo')).toContainText('anthropic/scripted-mini')
  expect(configOf(workspace)).toBe(`${written}\n[llm]\nprovider = "anthropic"\nmodel = "scripted-mini"\n`)

  const field = page.getByRole('textbox', { name: 'Model', exact: true })
  await expect(field).toHaveValue('anthropic/scripted-mini')
  await expect(page.getByRole('button', { name: 'Browse' })).toBeFocused()
  await field.fill('opnai/scripted')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('Did you mean "openai"?')
  await expect((await openProvider(page, 'OpenAI')).getByLabel('Address')).not.toBeEditable()

  const answers = await page.evaluate(async () => {
    const { call } = window.botyard
    const reads = ['models.providers', 'models.readiness', 'settings.config', 'settings.secrets', 'settings.vault']
    return [await call('models.list', { provider: 'openai' }), ...(await Promise.all(reads.map((name) => call(name))))]
  })
  expect(answers.every((answer) => 'value' in answer)).toBe(true)
  expect(JSON.stringify(answers)).not.toMatch(/a-wrong-key|test-key-/)
})

test('no key follows an address that is changed in the window', async ({ launch }) => {
  const { page, model } = await launch(undefined, WITH_VAULT)
  const other = await startModelServer(() => ({}))
  try {
    await expect(await saveAndTest(page, 'Anthropic', { 'API key': model.env.ANTHROPIC_API_KEY })).toContainText(
      'Connected.',
    )
    const form = await saveAndTest(page, 'Anthropic', { Address: other.url })
    await expect(form.getByRole('alert')).toContainText(`was saved for ${model.url}, and is not sent to ${other.url}`)
    await checkState(page, 'settings-key-elsewhere')
    const fromVariable = await saveAndTest(page, 'OpenAI', { Address: `${other.url}/v1` })
    await expect(fromVariable.getByRole('alert')).toContainText('There is no API key')
    expect(other.listings).toEqual([])

    await expect(await saveAndTest(page, 'Anthropic', { Address: '' })).toContainText('Connected.')
  } finally {
    await other.close()
  }
})

test("a provider of one's own is added, tested and removed", async ({ workspace, launch }) => {
  const { page, model } = await launch(undefined, WITH_VAULT)
  await openSettings(page, 'Models')
  await page.getByRole('button', { name: 'Add provider' }).click()
  const adding = page.getByRole('form', { name: 'New provider' })
  await adding.getByLabel('Name').fill('LM Studio')
  await adding.getByLabel('Address').fill('my server')
  await page.keyboard.press('Enter')
  await expect(adding.getByRole('alert')).toContainText('not a usable address')
  await checkScreen(page, 'settings-new-provider')
  await adding.getByLabel('Address').fill(`${model.url}/v1`)
  await page.keyboard.press('Enter')

  await expect(await saveAndTest(page, 'lm-studio', {})).toContainText('asks for an API key')
  const form = await saveAndTest(page, 'lm-studio', { 'API key': model.env.OPENAI_COMPATIBLE_API_KEY })
  await expect(form).toContainText('Connected. It offers 3 models.')

  await form.getByRole('button', { name: 'Remove provider' }).click()
  await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click()
  await expect(page.getByText('lm-studio')).toBeHidden()
  expect(configOf(workspace) + readFileSync(join(workspace.home, 'vault.json'))).not.toContain('lm-studio')
})

test('the sandbox is set up, and a config broken meanwhile is shown and not overwritten', async ({
  workspace,
  launch,
}) => {
  const { page } = await launch(undefined, { DOCKER_HOST: `unix://${workspace.home}/no-docker.sock` })
  await page.getByRole('contentinfo').getByRole('button', { name: 'Docker is not available' }).click()
  await expect(page.getByText('correct DOCKER_HOST')).toBeHidden()
  await page.getByRole('group', { name: 'Docker' }).getByText('Details').click()
  await expect(page.getByText('correct DOCKER_HOST')).toBeVisible()
  await checkState(page, 'settings-no-docker')

  await page.getByRole('radio', { name: /Automatic/ }).click()
  await expect(page.getByRole('contentinfo')).toContainText('Built-in sandbox')
  await page.getByLabel('Memory').fill('8')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('at least 64')
  await page.getByLabel('Memory').fill('2048')
  await page.keyboard.press('Enter')
  await expect.poll(() => configOf(workspace)).toMatch(/kind = "auto"[^]*memory_mb = 2048/)
  await page.getByLabel('Writing (MB)').fill('5000')
  await page.keyboard.press('Enter')
  await expect.poll(() => configOf(workspace)).toContain('max_write_mb = 5000')
  await checkScreen(page, 'settings-limits')

  await workspace.write('config.toml', '[sandbox]\nkind = builtin\n')
  await expect(page.getByRole('alert')).toContainText('config.toml:2')
  await expect(page.getByRole('contentinfo')).toContainText('config.toml has a mistake')
  await checkState(page, 'settings-broken-config')
  const answer = await page.evaluate(() => window.botyard.call('settings.setSandbox', { cpus: 1 }))
  expect(answer.problem.code).toBe('invalid-config')
  expect(configOf(workspace)).toBe('[sandbox]\nkind = builtin\n')
})

test("Docker's state and its cached images are shown", async ({ workspace, launch }) => {
  needsDocker()
  const { page, model } = await launch()
  const run = await botyard(
    workspace.home,
    model.env,
    'run',
    'Anything',
    '--bot',
    'reading',
    '--model',
    'openai/scripted',
  )
  expect(run.status).toBe(0)
  await page
    .getByRole('contentinfo')
    .getByRole('button', { name: /^Docker \d/ })
    .click()
  await expect(page.getByRole('group', { name: 'Docker' })).toContainText('Docker is running')
  const images = page.getByRole('region', { name: 'Cached images' })
  await expect(images.getByRole('listitem').filter({ hasText: 'No tools' }).first()).toContainText(/\d+ MB/)
  await checkScreen(page, 'settings-sandbox')

  await images.getByRole('button', { name: /unused for 30 days/ }).click()
  await expect(images).toContainText(/nothing to remove|Removed \d/)
  await expect(images).toContainText('No tools')
})

test('behind a company proxy, a provider signs in by a command once that is allowed, and a model gets a price', async ({
  workspace,
  launch,
}) => {
  const server = await startModelServer(() => ({}))
  server.tokens.add('from-the-command')
  const network = await startCompanyNetwork(server.answer)
  try {
    await workspace.configure({ llm: { provider: 'openai', model: 'gpt-4o' } })
    const behindProxy = { ...NO_PROXIES, HTTPS_PROXY: network.proxyUrl, NODE_EXTRA_CA_CERTS: network.caFile }
    const { app, page } = await launch(undefined, behindProxy)
    const form = await openProvider(page, 'OpenAI')
    await form.getByLabel('Address').fill(`https://${COMPANY_HOST}/v1`)
    await form.getByRole('combobox', { name: 'Sign in with' }).click()
    await page.getByRole('option', { name: 'Token from a command' }).click()
    await form.getByRole('textbox', { name: 'Command' }).fill('echo from-the-command')

    const asked = await answerQuestions(app, 'cancel')
    await form.getByRole('button', { name: 'Save', exact: true }).click()
    await expect.poll(asked).toEqual([expect.stringMatching(/echo from-the-command[^]*https:\/\/inside.company.test/)])
    await expect(form.locator('.rt-Spinner')).toBeHidden()
    expect(configOf(workspace)).not.toContain('token_command')
    await answerQuestions(app, 'yes')
    await form.getByRole('button', { name: 'Save and test' }).click()
    await expect(form).toContainText('Connected. It offers 3 models.')
    await checkState(page, 'settings-token-command')

    const prices = page.getByRole('region', { name: 'Prices and context sizes' })
    await prices.getByRole('button', { name: 'openai/gpt-4o $2.50 in, $10.00 out' }).click()
    await prices.getByLabel('Input').fill('0.5')
    await prices.getByRole('button', { name: 'Save' }).click()
    await expect(prices.getByRole('alert')).toContainText('needs both')
    await prices.getByLabel('Output').fill('4')
    await prices.getByRole('button', { name: 'Save' }).scrollIntoViewIfNeeded()
    await page.mouse.move(0, 0)
    await checkScreen(page, 'settings-prices')
    await prices.getByRole('button', { name: 'Save' }).click()
    await expect(prices.getByRole('button', { name: 'openai/gpt-4o $0.50 in, $4.00 out' })).toBeVisible()
  } finally {
    network.close()
    await server.close()
  }
})
