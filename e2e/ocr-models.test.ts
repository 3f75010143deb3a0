import { once } from 'node:events'
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { basename, dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { root } from '../scripts/setup/shell.js'
import { download } from '../src-main/platform/download.ts'
import { startCli } from './support/cli.ts'
import { COMPANY_HOST, NO_PROXIES, startCompanyNetwork } from './support/company-network.ts'
import { modelHub, testModels, withoutModels } from './support/ocr-models.ts'
import { scratchFolder } from './support/scratch.ts'

const models = await testModels()
const hub = await modelHub()
const form = join(root, 'resources', 'samples', 'forms', 'supplier-tidewater.pdf')
const isSame = (file, other) => readFileSync(file).equals(readFileSync(other))

async function serve(listener) {
  const requests = []
  const server = createServer(listener).on('request', ({ url }) => requests.push(url))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}`, requests }
}

/** The command line on a computer with an empty cache. Each call has a new workspace. */
function computer(url = 'off', env = {}) {
  const variables = { ...withoutModels(scratchFolder(), url), ...env }
  return (...args) => startCli(args, variables).done
}

test('the first read downloads the models and says so, and the next finds them', async () => {
  const { url, requests } = await serve(hub)
  const botyard = computer(url)
  const first = await botyard('forms', 'extract', form)
  expect(first.stderr).toMatch(/^Downloading the OCR models \(31 MB\)… 10% .* 100%\n/)
  expect(first.json().warnings).toBeUndefined()

  requests.length = 0
  const second = await botyard('forms', 'models', '--json')
  expect([second.stderr, requests]).toEqual(['', []])
  expect(isSame(second.json().recogniser, models.recogniser)).toBe(true)
})

test('two processes download at once, and a damaged file is replaced', async () => {
  const { url, requests } = await serve(hub)
  const botyard = computer(url)
  const both = await Promise.all([botyard('forms', 'models', '--json'), botyard('forms', 'models', '--json')])
  expect(both.map(({ status }) => status)).toEqual([0, 0])
  const { detector } = both[0].json()
  expect(readdirSync(dirname(detector))).toEqual(Object.values(models).map((file) => basename(file)))

  writeFileSync(detector, readFileSync(detector).fill(0, 5000, 5100))
  requests.length = 0
  await botyard('forms', 'models')
  expect(isSame(detector, models.detector)).toBe(true)
  expect(requests.join()).not.toContain('/rec/')
})

test('other bytes are refused, and a batch then goes on with one attempt and one warning', async () => {
  const { url, requests } = await serve((_request, response) => response.end('<html>Sign in to this network</html>'))
  const folder = scratchFolder(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`${n}.pdf`, readFileSync(form)])))
  const botyard = computer(url)
  const { status, stderr, json } = await botyard('forms', 'extract', folder)
  expect([status, requests.length, stderr.match(/Handwriting will not be read/g).length]).toEqual([0, 1, 1])
  expect(json()).toHaveLength(5)
  for (const { fields, warnings } of json()) {
    expect(fields.length).toBeGreaterThan(3)
    expect(warnings).toEqual([
      expect.stringMatching(/^Handwriting will not .* wrong SHA-256.* "botyard forms models --from/),
    ])
  }
  expect(await botyard('forms', 'models')).toMatchObject({ status: 1, stdout: '' })
})

test('the models and a language come through the proxy, with the company CA', async () => {
  const network = await startCompanyNetwork(hub)
  onTestFinished(() => network.close())
  const site = `https://${COMPANY_HOST}`
  const config = `[network]\nca_file = '${network.caFile}'\n[forms]\nlanguages_url = "${site}"\n`
  const env = { ...NO_PROXIES, HTTPS_PROXY: network.proxyUrl }
  expect((await computer(site, env)('forms', 'models')).stderr).toMatch(/could not be downloaded: .*certificate/)

  const botyard = computer(site, { ...env, BOTYARD_HOME: scratchFolder({ 'config.toml': config }) })
  expect(await botyard('forms', 'models')).toMatchObject({ status: 0 })
  // Only the site behind the proxy can have said so.
  expect((await botyard('forms', 'languages', 'add', 'rus')).stderr).toContain('There is no language "rus"')
})

test('a download that stalls is given up', async () => {
  const { url } = await serve(({ url }, response) => url === '/begun' && response.write('A start'))
  for (const path of ['/silent', '/begun']) {
    await expect(download(url + path, { maxBytes: 100, stallMs: 200 })).rejects.toThrow('nothing came for 0.2 seconds')
  }
})

test('a wrong BOTYARD_OCR_MODELS is named with its cause, and nothing is downloaded', async () => {
  const { url, requests } = await serve(hub)
  const [half, cut] = [scratchFolder(), scratchFolder({ [basename(models.detector)]: 'Cut short' })]
  copyFileSync(models.detector, join(half, basename(models.detector)))
  for (const [folder, cause] of [
    [join(half, 'gone'), 'there is no folder at'],
    [half, 'has no PP-OCRv6_rec_small.onnx'],
    [cut, 'has 9 bytes'],
  ]) {
    const { status, stderr } = await computer(url, { BOTYARD_OCR_MODELS: folder })('forms', 'models')
    expect([status, stderr]).toEqual([2, expect.stringMatching(`BOTYARD_OCR_MODELS is set, but .*${cause}`)])
  }
  expect(requests).toEqual([])
})

test('doctor says that handwriting will not be read, until the models are added from a folder', async () => {
  const botyard = computer()
  const finding = async () => (await botyard('doctor', '--json')).json().find(({ name }) => name === 'OCR models')
  expect(await finding()).toMatchObject({
    status: 'warning',
    message: expect.stringContaining('Handwriting will not be read'),
    hint: expect.stringContaining('botyard forms models'),
  })
  await botyard('forms', 'models', '--from', dirname(models.detector))
  expect(await finding()).toMatchObject({ status: 'ok' })
})

test.skipIf(process.platform === 'darwin' && process.arch === 'x64')(
  'the built command line runs the models natively',
  async () => {
    const findings = (await computer()('doctor', '--json')).json()
    expect(findings.find(({ name }) => name === 'OCR runtime')).toMatchObject({ status: 'ok' })
  },
)
