import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { inspect } from 'node:util'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { NO_PROXIES } from '../../e2e/support/company-network.ts'
import { asker, failureOf, PROVIDERS, serve } from '../../e2e/support/model-calls.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { variablesFor } from '../../e2e/support/test-workspace.ts'
import { openEngine } from '../engine.ts'
import { ProviderSetup } from './provider-setup.ts'

const stubAll = (variables) => Object.entries(variables).forEach(([name, value]) => vi.stubEnv(name, value))

async function setUp(config = '') {
  const server = await serve(() => ({ text: 'Hello' }))
  const home = scratchFolder({ 'config.toml': config })
  stubAll({ ...variablesFor(home), ...NO_PROXIES, FOLDER: home })
  const { providers, workspace } = openEngine(home)
  const connect = async (name, { tokenProvider } = {}) =>
    asker(await (await providers.choose(`${name}/m`, await workspace.config(), {}, tokenProvider)).load())
  const sent = () => server.wire.map(({ headers }) => headers.authorization)
  const written = () => readFileSync(workspace.configFile, 'utf8')
  return { server, connect, sent, written, setup: new ProviderSetup(workspace, providers) }
}

test.each(PROVIDERS)('%s asks a token provider before each request, and sends no key', async (name) => {
  const { server, connect, sent } = await setUp()
  server.tokens.add('token-1').add('token-2')
  let count = 0
  const ask = await connect(name, { tokenProvider: async () => `token-${++count}` })
  await ask()
  await ask()
  expect(sent()).toEqual(['Bearer token-1', 'Bearer token-2'])
  expect(JSON.stringify(server.wire)).not.toContain('test-key')
})

test('a token provider needs no key, and what goes wrong with it shows no token', async () => {
  const { connect, sent } = await setUp()
  vi.stubEnv('OPENAI_API_KEY', '')
  const failure = async (tokenProvider) => failureOf((await connect('openai', { tokenProvider }))())
  const refused = await failure(() => 'stale-token')
  expect(refused.code).toBe('model-token-rejected')
  expect(sent()).toHaveLength(1)
  const wordy = await failure(() => '{ "token": "stale-token" }')
  expect(inspect([refused, wordy])).not.toContain('stale-token')
  for (const error of [wordy, await failure(() => undefined), await failure(() => Promise.reject(new Error('No')))])
    expect(error.code).toBe('model-token-failed')
})

test('a token provider that never answers does not hold up a stop', async () => {
  const { connect } = await setUp()
  const stop = new AbortController()
  const ask = await connect('openai', { tokenProvider: () => new Promise(() => stop.abort(new Error('Stopped'))) })
  await expect(ask({ signal: stop.signal })).rejects.toThrow('Stopped')
})

describe.skipIf(process.platform === 'win32')('a token command', () => {
  test('is run once for several requests, and again when its token has expired', async () => {
    const command = 'echo >>"$FOLDER/runs"; echo token-$(grep -c "" "$FOLDER/runs")'
    const { server, connect, sent } = await setUp(`[providers.anthropic]\ntoken_command = '${command}'`)
    server.tokens.add('token-1').add('token-2')
    const ask = await connect('anthropic')
    await ask()
    await ask()
    server.tokens.delete('token-1')
    expect((await ask()).message.text).toBe('Hello')
    expect(sent()).toEqual(['token-1', 'token-1', 'token-1', 'token-2'].map((token) => `Bearer ${token}`))
  })

  test('that fails is explained in its own words, without its text or its output', async () => {
    const command = 'read answer; echo private-part; echo "Log in first: private-part" >&2; exit 3'
    const { connect } = await setUp(`[providers.openai]\ntoken_command = '${command}'`)
    const error = await failureOf((await connect('openai'))())
    expect(error).toMatchObject({
      code: 'model-token-failed',
      message: expect.stringMatching(/status 3.*Log in first/),
    })
    expect(inspect(error)).not.toContain('private-part')
  })
})

test('Entra ID signs in through a managed identity', async () => {
  const { server, connect, sent } = await setUp()
  const asked = []
  const identity = createServer(({ url, headers }, response) => {
    asked.push([new URL(url, 'http://127.0.0.1').searchParams.get('resource'), headers['x-identity-header']])
    const token = {
      access_token: 'entra-token',
      token_type: 'Bearer',
      expires_on: Math.floor(Date.now() / 1000) + 3600,
    }
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(token))
  }).listen(0, '127.0.0.1')
  onTestFinished(() => void identity.close().closeAllConnections())
  await once(identity, 'listening')
  stubAll({
    AZURE_AUTH_METHOD: 'azure_ad',
    AZURE_OPENAI_API_KEY: '',
    // These leave the credential nowhere to go but to the server above.
    AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential',
    AZURE_FEDERATED_TOKEN_FILE: '',
    IDENTITY_ENDPOINT: `http://127.0.0.1:${identity.address().port}/token`,
    IDENTITY_HEADER: 'proof',
  })
  server.tokens.add('entra-token')
  const ask = await connect('azure-openai')
  await ask()
  await ask()
  expect(sent()).toEqual(['Bearer entra-token', 'Bearer entra-token'])
  expect(asked).toEqual([['https://cognitiveservices.azure.com', 'proof']])
})

describe('from the window', () => {
  const authOf = async (setup) => (await setup.list()).find(({ name }) => name === 'azure-openai').auth

  test.each([
    ['the variable', '', 'azure_ad'],
    ['auth_method', 'auth_method = "azure_ad"', 'azure_ad'],
    ['a command', 'token_command = "echo token"', 'token_command'],
  ])('a token by %s does not follow a new address', async (_, line, auth) => {
    const { setup } = await setUp(`[providers.azure-openai]\n${line}`)
    vi.stubEnv('AZURE_AUTH_METHOD', 'azure_ad')
    expect(await authOf(setup)).toBe(auth)
    await setup.setAddress('azure-openai', 'https://elsewhere.test')
    expect(await authOf(setup)).toBe('api_key')
  })

  test('a command is saved only as it was shown, for the address that was shown', async () => {
    const { server, setup, written } = await setUp()
    const set = (command, ask) => setup.setAuth('azure-openai', 'token_command', command, ask)
    const refuse = vi.fn(async () => false)
    expect(await set('echo ${A}', refuse)).toBe(false)
    expect(refuse).toHaveBeenCalledWith({ endpoint: `${server.url}/openai`, command: 'echo ${A}' })
    await expect(set('echo a\n\n\necho b', refuse)).rejects.toMatchObject({ code: 'bad-token-command' })
    const moveMeanwhile = () => setup.setAddress('azure-openai', 'https://elsewhere.test').then(() => true)
    await expect(set('echo a', moveMeanwhile)).rejects.toMatchObject({ code: 'provider-changed' })
    expect(written()).not.toContain('echo')

    expect(await set('echo ${A}', async () => true)).toBe(true)
    expect(await authOf(setup)).toBe('token_command')
    expect(JSON.stringify(await setup.list())).not.toContain('echo')
  })

  test("a model's details are set, changed and removed", async () => {
    const before = '[llm]\nprovider = "openai"\nmodel = "gpt-4.1" # mine\n'
    const { setup, written } = await setUp(before)
    expect(await setup.summaries()).toMatchObject([
      { model: 'openai/gpt-4.1', listed: { input_price: 2, output_price: 8 } },
    ])
    await expect(setup.setDetails('openai/gpt-4.1', { input_price: 1 })).rejects.toMatchObject({ code: 'half-a-price' })
    await setup.setDetails('openai/gpt-4.1', { input_price: 1, output_price: 2.5, context_tokens: 9000 })
    await setup.setDetails('openai/gpt-4.1', { input_price: 0.25, output_price: 2 })
    expect((await setup.summaries())[0].own).toEqual({ input_price: 0.25, output_price: 2 })
    await setup.setDetails('openai/gpt-4.1', {})
    expect(written()).not.toContain('price')
    expect(written()).toContain(before)
  })
})
