import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses'
import { root } from '../../scripts/setup/shell.js'
import { botRow, runTask } from '../support/bots-screen.ts'
import { callOf } from '../support/calls.ts'
import { COMPANY_HOST, NO_PROXIES, startCompanyNetwork } from '../support/company-network.ts'
import { scanOf } from '../support/drawn-form.ts'
import { containersUsing, createUnusedBaseImage } from '../support/engine-state.ts'
import { formReader } from '../support/form-reader.ts'
import { button, openForm, valueOf } from '../support/forms-screen.ts'
import { KEYRING_NEEDS, lacksKeyring, startKeyring } from '../support/keyring.ts'
import { everything } from '../support/mcp.ts'
import { startModelServer } from '../support/model-server.ts'
import { dropOn } from '../support/native.ts'
import { sheet } from '../support/paper.ts'
import { sampleForm } from '../support/sample-form.ts'
import { checkScreen } from '../support/screen-check.ts'
import { filesHolding, NO_KEYS, openSettings, saveAndTest } from '../support/settings-screen.ts'
import { expect, needsDocker, openScreen, WHILE_PREPARING } from '../support/window.ts'
import { test } from './packaged-app.ts'

const llm = { provider: 'openai', model: 'scripted' }

async function chooseWriting(page, folder: string) {
  await openScreen(page, 'Bots')
  await botRow(page, 'Writing').click()
  await dropOn(page.getByRole('group', { name: 'Folder' }), folder)
  await expect(page.getByRole('group', { name: 'Folder' })).toContainText(folder)
}

test('the binary has its fuses set', async ({ program }) => {
  const wire = await getCurrentFuseWire(program)
  const stateOf = (name) => ({ 0: 'off', 1: 'on' })[String.fromCharCode(wire[FuseV1Options[name]])]
  const wanted = {
    RunAsNode: 'off',
    EnableNodeOptionsEnvironmentVariable: 'on',
    EnableNodeCliInspectArguments: 'off',
    GrantFileProtocolExtraPrivileges: 'off',
    OnlyLoadAppFromAsar: 'on',
    EnableEmbeddedAsarIntegrityValidation: 'on',
  }
  expect(Object.fromEntries(Object.keys(wanted).map((name) => [name, stateOf(name)]))).toEqual(wanted)
})

test('the licences of its parts come with it', ({ program }) => {
  const resources = join(program, process.platform === 'darwin' ? '../../Resources' : '../resources')
  for (const name of ['THIRD-PARTY.md', 'licenses/engine.md', 'licenses/window.md'])
    expect(existsSync(join(resources, name)), name).toBe(true)
})

test('variables do not make it Node, or have it load a script', async ({ workspace, open }) => {
  await workspace.write('preload.cjs', "require('fs').writeFileSync(__filename + '.ran', '')")
  const { page } = await open(undefined, { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '--require ./preload.cjs' })
  // This starts the keyring's process, which must not load it either.
  await openSettings(page, 'Secrets')
  await expect(page.getByRole('group', { name: 'Key storage' })).toContainText('keyring')
  await expect(page.getByRole('group', { name: 'Key storage' })).not.toContainText('Waiting for')
  expect(existsSync(join(workspace.home, 'preload.cjs.ran'))).toBe(false)
})

test('the sample scans and PDF are read, and a language is added', async ({ workspace, open }) => {
  const german = await readFile(join(root, 'node_modules/@tesseract.js-data/deu/4.0.0_best_int/deu.traineddata.gz'))
  const server = createServer((_request, response) => response.end(gunzipSync(german))).listen(0, '127.0.0.1')
  await once(server.unref(), 'listening')
  await workspace.configure({ forms: { languages_url: `http://127.0.0.1:${server.address().port}` } })
  // The app must contain the OCR models, so it is given no other.
  const { page } = await open(undefined, { ...NO_KEYS, BOTYARD_OCR_MODELS: '', XDG_CACHE_HOME: workspace.home })

  await button(page, 'Try a sample').click()
  await openForm(page, 'supplier-tidewater.pdf')
  await expect(valueOf(page, 'Company name')).toHaveValue(/^Tidewater/)
  await openForm(page, 'supplier-northfield.jpg')
  await expect(valueOf(page, 'Company name')).toHaveValue('Northfield Supplies Ltd')
  await expect(page.getByText('Handwriting will not be read')).toBeHidden()
  await checkScreen(page, 'packaged-forms')

  // The models' hub is switched off in every test.
  const { print, stroke, write, save } = await sheet()
  print('Customer number:', 60, 200)
  stroke('M155 203 h120')
  write('73096245', 162, 202)
  const handwritten = join(workspace.folder, 'meter.png')
  await writeFile(handwritten, await scanOf(await save(), '.png'))
  await dropOn(page.getByRole('main'), handwritten)
  await openForm(page, 'meter.png')
  await expect(valueOf(page, 'Customer number')).toHaveValue('73096245')

  await openSettings(page, 'Languages')
  await page.getByRole('combobox', { name: 'Language to add' }).click()
  await page.getByRole('option', { name: 'German', exact: true }).click()
  await button(page, 'Download').click()
  const languages = page.getByRole('region', { name: 'Languages that are read' }).getByRole('listitem')
  await expect(languages).toHaveText([/English/, /German/])
})

test('the Writing bot reads a scanned form with Tesseract in Docker', async ({ workspace, open }) => {
  needsDocker()
  const baseImage = await createUnusedBaseImage()
  try {
    await workspace.configure({ llm, sandbox: { base_image: baseImage.name } })
    const { page, quit } = await open(formReader)
    await chooseWriting(page, workspace.folder)
    await page.getByRole('checkbox', { name: 'tesseract_ocr' }).check()
    await runTask(page, sampleForm.task)

    await expect(page.getByRole('status')).toHaveText(/Done|Failed/, { timeout: 2 * WHILE_PREPARING.timeout })
    await expect(page.getByRole('region', { name: 'Result' })).toContainText('I saved 7 fields')
    await checkScreen(page, 'packaged-run')
    const saved = JSON.parse(await readFile(join(workspace.folder, sampleForm.output), 'utf8'))
    expect(saved.fields).toMatchObject(sampleForm.fields)
    await quit()
    expect(await containersUsing(workspace.folder)).toEqual([])
  } finally {
    await baseImage.remove()
  }
})

test('the built-in sandbox, documents, pictures, MCP and a TypeScript extension work', async ({ workspace, open }) => {
  await workspace.asFirstRun()
  // It stands in for the built-in bot that the sample runs.
  await workspace.write('agents/writing.md', "---\nmcp_servers: ['*']\n---\nWork.")
  await workspace.write('word-count.ts', await readFile(join(root, 'examples', 'word-count.ts'), 'utf8'))
  await workspace.configure({
    llm,
    sandbox: { kind: 'builtin' },
    extensions: { modules: [join(workspace.home, 'word-count.ts')] },
    tools: { mcp: { servers: [everything()] } },
  })
  const icon = await readFile(join(root, 'resources', 'icon.png'), 'base64')
  const calls = [
    { command: `grep -l Total *.txt | wc -l; sqlite3 :memory: 'select 6 * 7'; echo ${icon} | base64 -d > icon.png` },
    {
      command: `python3 -c 'import json; print(json.dumps([5]))' | jq '.[0]'; find . -maxdepth 1 -name 'b*' | xargs rg -c Total`,
    },
    callOf('write_document', { path: 'a.xlsx', markdown: '| A |\n|-|\n| 2 |' }),
    callOf('edit_workbook', { path: 'a.xlsx', cells: { B2: '=A2*2' } }),
    callOf('write_document', { path: 'a.docx', markdown: '# Minutes' }),
    callOf('read_document', { path: 'a.docx' }),
    callOf('view_image', { path: 'icon.png' }),
    callOf('word_count', { text: 'one two three' }),
    callOf('mcp_everything__get-sum', { a: 2, b: 3 }),
  ]
  const observed = []
  const { page } = await open(({ turn, lastObservation }) => {
    if (turn > 0) observed.push(lastObservation)
    return calls[turn] ?? { text: 'Finished.' }
  })
  await openScreen(page, 'Bots')
  await button(page, 'Try the sample').click()
  await expect(page.getByRole('status')).toHaveText(/Done|Failed/, WHILE_PREPARING)
  expect(observed).toEqual([
    '3\n42\n',
    '5\n1\n',
    expect.stringContaining('A (numbers)'),
    expect.stringContaining('B2: 4 (=A2*2)'),
    'Wrote a.docx.',
    expect.stringContaining('# Minutes'),
    expect.stringContaining('256 × 256 pixels'),
    '{"words":3}',
    'The sum of 2 and 3 is 5.',
  ])
})

test('every dependency and every lazy part of the engine loads', async ({ workspace, open }) => {
  await workspace.configure({ extensions: { modules: [join(import.meta.dirname, 'load-everything.js')] } })
  await open()
  const report = () =>
    readFile(join(workspace.home, 'loaded.json'), 'utf8')
      .then(JSON.parse)
      .catch(() => undefined)
  await expect.poll(report, WHILE_PREPARING).toBeDefined()
  expect(await report()).toEqual({ loaded: expect.arrayContaining(['@azure/identity', 'ssh2']), failed: [] })
})

test('a key goes into the keyring, and a company CA is trusted', async ({ workspace, open }) => {
  test.skip(lacksKeyring, KEYRING_NEEDS)
  const keyring = await startKeyring()
  const server = await startModelServer(() => ({}))
  const network = await startCompanyNetwork(server.answer)
  try {
    const company = { ...NO_PROXIES, HTTPS_PROXY: network.proxyUrl, NODE_EXTRA_CA_CERTS: network.caFile }
    const { page, quit } = await open(undefined, { ...NO_KEYS, ...keyring.env, ...company })
    const key = server.env.OPENAI_API_KEY
    const form = await saveAndTest(page, 'OpenAI', { Address: `https://${COMPANY_HOST}/v1`, 'API key': key })
    await expect(form).toContainText('Connected. It offers 3 models.')
    await openSettings(page, 'Secrets')
    await expect(page.getByRole('group', { name: 'Key storage' })).toContainText("This computer's keyring unlocks them")
    await quit()
    expect(filesHolding(workspace.home, key)).toEqual([])
  } finally {
    network.close()
    await server.close()
    await keyring.stop()
  }
})
