import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { callOf } from '../support/calls.ts'
import { chooseMenuItem } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { startModelServer } from '../support/model-server.ts'
import { expect, openScreen, test } from '../support/window.ts'

test.use({ startOn: 'Bots' })

const panelOf = (page) => page.getByRole('region', { name: 'Getting started' })
const stepOf = (page, name) => panelOf(page).getByRole('listitem', { name })
const noDocker = ({ home }) => ({ DOCKER_HOST: `unix://${home}/no-docker.sock` })

/** Answers from what the commands print, as a model would. */
function bookkeeper({ turn, lastObservation, tools }, model = '') {
  if (tools.includes('report_number'))
    return /^(qwen|gpt)/.test(model) ? callOf('report_number', { number: 7 }) : { text: '7' }
  if (turn === 0) return { text: 'I will read the receipts.', command: 'grep -hE "^(Shop|Date|Total):" *.txt' }
  if (turn === 1) {
    const receipts = [...lastObservation.matchAll(/Shop: (.*)\nDate: (.*)\nTotal: (.*)/g)]
    const rows = receipts.map(([, shop, date, total]) => `${date},${shop},${total}`).sort()
    const add = `awk -F, '{ sum += $3 } END { print "sum=" sum }' expenses.csv`
    return { command: `printf '%s\\n' date,shop,total '${rows.join("' '")}' > expenses.csv && ${add}` }
  }
  return { text: `You spent ${/sum=(.*)/.exec(lastObservation)[1]} in all.` }
}

test.beforeEach(async ({ workspace }) => {
  await workspace.asFirstRun()
  await workspace.configure({ sandbox: { kind: 'auto' } })
})

test('with no Docker, a model is downloaded and the sample runs under review', async ({ workspace, launch }) => {
  const model = await startModelServer((asked) => bookkeeper(asked, model.wire.at(-1).body.model))
  const { page } = await launch(undefined, { ...model.env, ...noDocker(workspace) })
  const step = stepOf(page, 'Model')
  await expect(stepOf(page, 'Sandbox')).toContainText('The sandbox is ready')
  await expect(step).toContainText('scripted:latest did not use a tool')
  await expect(page.locator('body')).not.toContainText('Docker')
  await expect(page.getByRole('button', { name: 'Try the sample' })).toBeDisabled()
  await checkScreen(page, 'first-run')

  await step.getByRole('button', { name: 'Download another' }).click()
  await expect(step.getByRole('textbox')).toHaveValue(/^qwen3:/)
  await step.getByRole('textbox').fill('qwen9')
  await page.keyboard.press('Enter')
  await expect(step).toContainText('Check the name')
  await checkState(page, 'first-run-failed-download')

  let carryOn
  model.catalog.halfway = new Promise((resolve) => (carryOn = resolve))
  await step.getByRole('textbox').fill('qwen3:4b')
  await step.getByRole('button', { name: 'Download' }).click()
  await expect(step.getByRole('progressbar')).toHaveAttribute('aria-valuenow', '50')
  await expect(step).toContainText('1.3 GB of 2.5 GB')
  await checkState(page, 'first-run-downloading')
  await step.getByRole('button', { name: 'Cancel' }).click()
  await expect.poll(() => model.catalog.abandoned).toEqual(['qwen3:4b'])
  await expect(step).not.toContainText('Check the name')

  carryOn()
  await step.getByRole('button', { name: 'Download' }).click()
  await expect(step).toContainText('The model is ready')
  await expect(page.getByRole('contentinfo')).toContainText('ollama/qwen3:4b')

  await page.getByRole('button', { name: 'Try the sample' }).click()
  await expect(page.getByText('You spent 47.55 in all.').first()).toBeVisible({ timeout: 30_000 })
  await expect(panelOf(page)).toBeHidden()
  expect(model.wire.at(-1).body.model).toBe('qwen3:4b')
  await model.close()
  expect(readdirSync(join(workspace.home, 'samples', 'receipts'))).toEqual([
    'bakery.txt',
    'hardware.txt',
    'stationery.txt',
  ])
})

test('each step is fixed from the panel, which stays dismissed until it is asked for', async ({
  workspace,
  launch,
}) => {
  await workspace.configure({ sandbox: { kind: 'docker' } })
  const first = await launch(undefined, noDocker(workspace))
  let { page } = first
  await page.getByRole('button', { name: 'Use the built-in one' }).click()
  await expect(stepOf(page, 'Sandbox')).toContainText('The sandbox is ready')
  await expect(stepOf(page, 'Model')).toContainText('did not use a tool')
  await stepOf(page, 'Model').getByRole('button', { name: 'Choose' }).click()
  await page.getByRole('menuitem', { name: 'scripted:latest' }).click()
  await expect(page.getByRole('button', { name: 'Try the sample' })).toBeEnabled()
  await openScreen(page, 'Runs')
  await panelOf(page).getByRole('button', { name: 'Dismiss' }).click()
  await expect.poll(() => readdirSync(join(workspace.home, 'window'))).toContain('first-run.json')
  await first.app.close()

  const second = await launch(undefined, noDocker(workspace))
  page = second.page
  await expect(page.getByRole('contentinfo')).toContainText('ollama/scripted:latest')
  await expect(panelOf(page)).toBeHidden()
  await chooseMenuItem(second.app, 'Getting Started')
  await expect(stepOf(page, 'Model')).toContainText('The model is ready')
})

test('without Ollama, a key is all that it takes', async ({ workspace, launch }) => {
  const gone = await startModelServer(() => ({}))
  await gone.close()
  const variables = { ...noDocker(workspace), LOCAL_MODEL_PORT: gone.env.LOCAL_MODEL_PORT, OPENAI_API_KEY: '' }
  const { page, model } = await launch((asked) => bookkeeper(asked, 'gpt'), {
    ...variables,
    BOTYARD_VAULT_PASSWORD: 'a long passphrase',
  })
  model.catalog.hosted.push('gpt-8-mini', 'gpt-9-mini', 'gpt-9-realtime')

  await expect(stepOf(page, 'Model')).toContainText('Ollama, which was not found')
  await checkState(page, 'first-run-no-ollama')
  await page.getByRole('button', { name: 'Add a key' }).click()

  const providers = page.getByRole('region', { name: 'Providers' })
  await providers.getByRole('button', { name: /^OpenAI(?!-)/ }).click()
  await providers.getByLabel('API key').fill(model.env.OPENAI_API_KEY)
  await providers.getByRole('button', { name: 'Save', exact: true }).click()
  await expect(providers).toContainText('Bots will use openai/gpt-9-mini, which passed a test.')
  await expect(stepOf(page, 'Model')).toContainText('The model is ready')
  await checkState(page, 'first-run-key')
})

test('a model that Ollama has is tested and chosen with no click', async ({ workspace, launch }) => {
  const { page } = await launch((asked) => bookkeeper(asked, 'qwen'), noDocker(workspace))
  await expect(stepOf(page, 'Model')).toContainText('Bots use ollama/scripted:latest')
})
