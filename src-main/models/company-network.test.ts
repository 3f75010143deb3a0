import { inspect } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { COMPANY_HOST, NO_PROXIES, PROXY_PASSWORD, startCompanyNetwork } from '../../e2e/support/company-network.ts'
import { askOnce, failureOf, PROVIDERS, serve } from '../../e2e/support/model-calls.ts'
import { configSchema } from '../contract/config.ts'
import { listModels } from './list-models.ts'
import { pullModel } from './ollama-pull.ts'
import { resolveProvider } from './resolve-provider.ts'

async function setUp(name = 'openai', variable = 'HTTPS_PROXY') {
  const server = await serve(() => ({ text: 'Hello' }))
  const network = await startCompanyNetwork(server.answer)
  onTestFinished(network.close)
  for (const [key, value] of Object.entries({ ...NO_PROXIES, [variable]: network.proxyUrl })) vi.stubEnv(key, value)
  const configFor = (origin = `https://${COMPANY_HOST}`, trust: object = { ca_file: network.caFile }) => ({
    llm: { retry_attempts: 0 },
    providers: { [name]: { base_url: name === 'azure-openai' ? origin : `${origin}/v1` } },
    network: trust,
  })
  const ask = async (...args) => (await askOnce(`${name}/m`, { config: configFor(...args) })).message.text
  return { server, network, configFor, ask }
}

test.each(PROVIDERS)('%s replies and lists its models through the proxy, with the company CA', async (name) => {
  const { server, network, configFor, ask } = await setUp(name)
  expect(await ask()).toBe('Hello')
  await listModels(resolveProvider(name, configSchema.parse(configFor())))
  expect(server.listings).not.toEqual([])
  expect(network.passed).toContain(`${COMPANY_HOST}:443`)
  expect(server.wire[0].headers).not.toHaveProperty('proxy-authorization')
})

test('Ollama is asked for a download through a proxy in small letters, with no tunnel for plain HTTP', async () => {
  const { network, configFor } = await setUp('ollama', 'http_proxy')
  const provider = resolveProvider('ollama', configSchema.parse(configFor(`http://${COMPANY_HOST}`)))
  expect(await pullModel(provider, 'qwen3:4b', new AbortController().signal, () => {})).toBe(true)
  expect(network.passed).toEqual([`http://${COMPANY_HOST}/api/pull`])
})

test('a certificate is checked, and NODE_EXTRA_CA_CERTS makes it good', async () => {
  const { server, network, ask } = await setUp()
  expect(await failureOf(ask(undefined, {}))).toMatchObject({
    code: 'model-untrusted',
    hint: expect.stringContaining('ca_file'),
  })
  expect(server.wire).toEqual([])
  vi.stubEnv('NODE_EXTRA_CA_CERTS', network.caFile)
  expect(await ask(undefined, {})).toBe('Hello')
})

test("the loopback and NO_PROXY go direct, and the process's own fetch is left alone", async () => {
  const { server, network, ask } = await setUp()
  vi.stubEnv('HTTP_PROXY', network.proxyUrl)
  expect(await ask(network.directUrl)).toBe('Hello')
  expect(await ask(server.url)).toBe('Hello')
  // This spelling reaches the loopback, yet does not count as it.
  const alias = server.url.replace('127.0.0.1', '0.0.0.0')
  expect((await failureOf(ask(alias))).code).toBe('model-server-error')
  vi.stubEnv('NO_PROXY', 'example.test, 0.0.0.0')
  expect(await ask(alias)).toBe('Hello')
  await expect(fetch(network.directUrl)).rejects.toMatchObject({ cause: { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' } })
})

test.each([
  ['model-unreachable', /407/, (url) => url.replace('worker', 'stranger')],
  ['proxy-invalid', /HTTPS_PROXY/, (url) => `${url}:nonsense`],
  ['proxy-invalid', /ftp:/, (url) => url.replace('http', 'ftp')],
])('a bad proxy gives %s, and its password is not shown', async (code, words, spoil) => {
  const { network, ask } = await setUp()
  vi.stubEnv('HTTPS_PROXY', spoil(network.proxyUrl))
  const error = await failureOf(ask())
  expect(error).toMatchObject({ code, message: expect.stringMatching(words) })
  expect(inspect(error)).not.toContain(PROXY_PASSWORD)
})

test('a ca_file that is missing, or holds no certificate, is named', async () => {
  const { network, ask } = await setUp()
  for (const ca_file of [`${network.caFile}.gone`, network.caFile.replace('.pem', '.key')]) {
    expect(await failureOf(ask(undefined, { ca_file }))).toMatchObject({
      code: 'ca-unusable',
      message: expect.stringContaining(ca_file),
    })
  }
})
