import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { startModelServer } from '../../e2e/support/model-server.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { variablesFor } from '../../e2e/support/test-workspace.ts'
import { openEngine } from '../engine.ts'
import { ProviderSetup } from './provider-setup.ts'

afterEach(() => vi.unstubAllEnvs())

async function setUp(config = '') {
  const server = await startModelServer(() => ({ text: 'Hello.' }))
  onTestFinished(() => server.close())
  const home = scratchFolder({ 'config.toml': config })
  for (const [name, value] of Object.entries({ ...server.env, ...variablesFor(home) })) vi.stubEnv(name, value)
  const { providers, workspace } = openEngine(home)
  const written = () => readFileSync(workspace.configFile, 'utf8')
  return { server, providers, workspace, written, setup: new ProviderSetup(workspace, providers) }
}

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close().closeAllConnections())
  await once(server, 'listening')
  return `http://127.0.0.1:${server.address().port}`
}

const hosted = ['scripted', 'scripted-large', 'scripted-mini']

describe.each([
  ['openai', hosted],
  ['azure-openai', []],
  ['anthropic', hosted],
  ['ollama', ['scripted:latest']],
  ['openai-compatible', hosted],
])('%s', (name, listed) => {
  test("lists its models after the config's", async () => {
    const { setup } = await setUp(`[providers.${name}]\nmodels = ["mine"]`)
    const toDownload = name.startsWith('ollama') ? expect.stringMatching(/^qwen3:/) : undefined
    expect(await setup.models(name)).toEqual({ models: ['mine', ...listed], toDownload })
  })

  test('follows no redirect', async () => {
    const address = await serve(({ url }, response) => response.writeHead(307, { location: target + url }).end())
    const { setup, server, providers, workspace } = await setUp(
      `[providers.${name}]\nbase_url = "${address}/v1"\napi_key = "k"`,
    )
    const target = server.url
    const model = await (await providers.choose(`${name}/m`, await workspace.config(), {})).load()
    const request = { messages: [{ role: 'user', text: 'Hi' }], tools: [], signal: new AbortController().signal }

    await expect(model.reply(request)).rejects.toMatchObject({ code: 'model-redirected' })
    expect((await setup.models(name)).problem.code).toBe('model-redirected')
    expect([...server.wire, ...server.listings]).toEqual([])
  })

  test('does not take a web page for a connection', async () => {
    const address = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Hi'))
    const { setup } = await setUp(`[providers.${name}]\nbase_url = "${address}"`)
    expect((await setup.models(name)).problem.code).toBe('model-list-missing')
  })
})

test('the destination needs no key, and tells this computer from others', async () => {
  const { providers, server } = await setUp(
    '[providers.far]\napi_format = "openai"\nbase_url = "https://far.example/v1"',
  )
  vi.stubEnv('OPENAI_API_KEY', '')
  expect(await providers.destination('openai/m')).toMatchObject({ host: new URL(server.url).host, local: true })
  expect(await providers.destination('far/m')).toEqual({
    model: 'far/m',
    provider: 'far',
    host: 'far.example',
    local: false,
  })
  expect(await providers.destination('ollama/gpt-oss:120b-cloud')).toMatchObject({ local: false })
  await expect(providers.destination()).rejects.toMatchObject({ code: 'no-model' })
})

describe('editing the config', () => {
  test('the key under [llm] stays with its provider, unexpanded, and no comment is lost', async () => {
    const config =
      '# Mine\r\n[llm]\r\nprovider = "openai" # café\r\n# From work\r\napi_key = "${ANTHROPIC_API_KEY}"\r\nbig = 1.0\r\n'
    const { setup, written, server, providers, workspace } = await setUp(`\uFEFF${config}`)
    await setup.add('mine', `${server.url}/v1`)
    await setup.setDefault('mine/m')

    const keyOf = async (name) => (await providers.signIn(name, await workspace.config())).apiKey
    expect([await keyOf('mine'), await keyOf('openai')]).toEqual([undefined, server.env.ANTHROPIC_API_KEY])
    for (const kept of ['# Mine\r\n', '# café', '# From work', 'big = 1.0', '${ANTHROPIC_API_KEY}'])
      expect(written()).toContain(kept)
    expect(written()).not.toMatch(/test-key|[^\r]\n/)
  })

  test('text from the window is never expanded', async () => {
    const { setup, server, workspace } = await setUp()
    await setup.setAddress('openai-compatible', `${server.url}/\${OPENAI_API_KEY}`)
    await setup.setDefault('openai/$${OPENAI_API_KEY}${secret:A}')
    const { llm, providers } = await workspace.config()
    expect(llm.model).toBe('$${OPENAI_API_KEY}${secret:A}')
    expect(providers['openai-compatible'].base_url).toBe(`${server.url}/\${OPENAI_API_KEY}`)
  })

  test.each([
    'providers = { a = { api_format = "openai" } }\n',
    'providers.a.api_format = "openai"\n',
    '[providers]\na = { api_format = "openai" }\n',
    '[providers.a]\napi_format = "openai"\n[[later]]\ntext = """\n# no comment\n"""',
  ])('a provider is added to and removed from %j', async (config) => {
    const { setup, server, workspace } = await setUp(config)
    await setup.add('b', server.url)
    expect(Object.keys((await workspace.config()).providers).sort()).toEqual(['a', 'b'])
    await setup.remove('a')
    expect(Object.keys((await workspace.config()).providers)).toEqual(['b'])
  })

  const elsewhere = 'https://elsewhere.example'
  test.each([
    ['[providers.openai]\napi_key = "k"', (setup) => setup.setAddress('openai', elsewhere), 'provider-in-config'],
    ['[providers.openai]\nheaders = { a = "k" }', (setup) => setup.setAddress('openai', ''), 'provider-in-config'],
    [
      '[llm]\nprovider = "ollama"\napi_key = "k"',
      (setup) => setup.setAddress('ollama-local', elsewhere),
      'provider-in-config',
    ],
    ['[llm]\napi_key = "k"', (setup) => setup.setDefault('openai/m'), 'stray-setting'],
    ['[llm]\nprovider = "x"\napi_key = "k"', (setup) => setup.add('x', elsewhere), 'provider-exists'],
    ['[providers.x]\napi_key = "k"', (setup) => setup.add('x', elsewhere), 'provider-exists'],
    ['', (setup) => setup.add('constructor', elsewhere), 'bad-provider-name'],
    ['', (setup) => setup.add('x', `${elsewhere}?key=k`), 'key-in-address'],
    ['[llm]\nmodel = "${secret:A}"', (setup) => setup.setDefault('openai/m'), 'invalid-config'],
  ])('%j refuses an edit (%#)', async (config, edit, code) => {
    const { setup, written } = await setUp(config)
    await expect(edit(setup)).rejects.toMatchObject({ code })
    expect(written()).toBe(config)
  })
})
