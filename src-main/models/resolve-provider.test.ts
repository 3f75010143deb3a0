import { describe, expect, test } from 'vitest'
import { configSchema } from '../contract/config.ts'
import { InputError } from '../contract/errors.ts'
import { chooseModel } from './choose-model.ts'
import { providerNames, resolveProvider } from './resolve-provider.ts'

const resolve = (name, variables = {}, config = {}) => resolveProvider(name, configSchema.parse(config), variables)

function errorOf(action) {
  try {
    action()
  } catch (error) {
    return error
  }
  expect.unreachable('nothing was thrown')
}

describe('names', () => {
  test.each(['', 'gpt-5', 'openai/', '/gpt-5', 'openai/ '])('"%s" is malformed', (id) => {
    const error = errorOf(() => chooseModel(id, configSchema.parse({}), {}))
    expect(error).toBeInstanceOf(InputError)
    expect(error.code).toBe('model-id-malformed')
  })

  test.each([
    ['antropic', 'anthropic'],
    ['OpenAI', 'openai'],
    ['azure', 'azure-openai'],
    ['olama', 'ollama'],
    ['gorq', 'groq'],
  ])('%s suggests %s', (typed, meant) => {
    const error = errorOf(() => resolve(typed, {}, { providers: { groq: { api_format: 'openai' } } }))
    expect(error).toBeInstanceOf(InputError)
    expect(error.hint).toContain(`Did you mean "${meant}"?`)
  })

  test('a name like no other gets the list and no guess', () => {
    expect(errorOf(() => resolve('constructor')).hint).toMatch(/^The providers are openai, /)
  })

  test('a section is a provider once it has a format', () => {
    const config = {
      providers: { mine: { base_url: 'http://box/v1' }, groq: { api_format: 'openai' }, openrouter: {} },
    }
    expect(providerNames(configSchema.parse(config)).slice(5)).toEqual(['groq', 'openrouter'])
    expect(errorOf(() => resolve('mine', {}, config)).hint).toContain('api_format under [providers.mine]')
  })

  test.each([
    ['openai', 'chat'],
    ['openai_responses', 'responses'],
    ['claude', 'messages'],
    ['google', 'chat'],
  ])('the format %s speaks %s', (api_format, protocol) => {
    expect(resolve('mine', {}, { providers: { mine: { api_format, base_url: 'http://box' } } }).protocol).toBe(protocol)
  })
})

describe('keys', () => {
  test('the section wins over [llm], which wins over the variable; empty means unset', () => {
    const keyWith = (section, llm) =>
      resolve(
        'openai',
        { OPENAI_API_KEY: 'variable\n' },
        { llm: { provider: 'openai', api_key: llm }, providers: { openai: { api_key: section } } },
      ).apiKey
    expect([keyWith('section', 'llm'), keyWith('', 'llm'), keyWith('', ' ')]).toEqual(['section', 'llm', 'variable'])
  })

  test('[llm] applies to its own provider only, under either of its names', () => {
    const config = { llm: { provider: 'ollama', api_key: 'own', base_url: 'http://box:1' } }
    expect(resolve('ollama-local', {}, config)).toMatchObject({ apiKey: 'own', endpoint: 'http://box:1' })
    expect(resolve('anthropic', { ANTHROPIC_API_KEY: 'a' }, config)).toMatchObject({
      apiKey: 'a',
      endpoint: 'https://api.anthropic.com',
    })
  })

  test("OpenAI's key goes to a compatible server only through OPENAI_BASE_URL", () => {
    const pair = { OPENAI_API_KEY: 'openai', OPENAI_BASE_URL: 'http://paired/v1' }
    const config = { providers: { 'openai-compatible': { base_url: 'http://other/v1' } } }
    expect(resolve('openai-compatible', pair)).toMatchObject({ apiKey: 'openai', endpoint: 'http://paired/v1' })
    expect(
      resolve('openai-compatible', { ...pair, OPENAI_COMPATIBLE_BASE_URL: 'http://other/v1' }).apiKey,
    ).toBeUndefined()
    expect(resolve('openai-compatible', pair, config).apiKey).toBeUndefined()
  })

  test.each([
    ['openai', 'OPENAI_API_KEY'],
    ['azure-openai', 'AZURE_OPENAI_API_KEY'],
    ['anthropic', 'ANTHROPIC_API_KEY'],
    ['openrouter', 'api_key under [providers.openrouter]'],
  ])('%s without a key names %s', (name, place) => {
    const error = errorOf(() =>
      resolve(name, { AZURE_OPENAI_ENDPOINT: 'https://r.example' }, { providers: { openrouter: {} } }),
    )
    expect(error).toMatchObject({ code: 'model-key-missing', hint: expect.stringContaining(place) })
    expect(error).not.toBeInstanceOf(InputError)
  })

  test('a key that cannot go in a header is refused unseen', () => {
    const error = errorOf(() => resolve('openai', { OPENAI_API_KEY: 'first\nsecond' }))
    expect(error.code).toBe('model-key-invalid')
    expect(error.message + error.hint).not.toContain('second')
  })

  test('secrets hold the key and the credentials in headers and the query', () => {
    const headers = { 'Proxy-Authorization': 'Bearer in-header', 'X-Title': 'Botyard' }
    const mine = {
      api_format: 'openai',
      api_key: 'the-key',
      base_url: 'http://box/v1?token=in-query&region=eu',
      headers,
    }
    expect(resolve('mine', {}, { providers: { mine } })).toMatchObject({
      endpoint: 'http://box/v1',
      secrets: ['the-key', 'in-header', 'in-query'],
    })
  })
})

describe('addresses', () => {
  test.each(['azure-openai', 'openai-compatible', 'groq'])('%s has none by default', (name) => {
    const config = { providers: { groq: { api_format: 'openai', api_key: 'key' } } }
    expect(errorOf(() => resolve(name, {}, config)).code).toBe('model-endpoint-missing')
  })

  test.each(['localhost:1234', 'ftp://box', 'http://', 'https://me:hunter2@box/v1'])('%s is refused', (address) => {
    const error = errorOf(() => resolve('openai-compatible', { OPENAI_COMPATIBLE_BASE_URL: address }))
    expect(error).toMatchObject({
      code: 'model-endpoint-invalid',
      hint: expect.stringContaining('OPENAI_COMPATIBLE_BASE_URL'),
    })
    expect(error.message + error.hint).not.toContain('hunter2')
  })

  test.each([
    ['ollama', {}, 'http://127.0.0.1:11434'],
    ['ollama', { LOCAL_MODEL_PORT: '5000', OLLAMA_HOST: 'box' }, 'http://127.0.0.1:5000'],
    ['ollama', { OLLAMA_HOST: '0.0.0.0' }, 'http://127.0.0.1:11434'],
    ['ollama', { OLLAMA_HOST: ':5000' }, 'http://127.0.0.1:5000'],
    ['ollama', { OLLAMA_HOST: '[::1]' }, 'http://[::1]:11434'],
    ['ollama', { OLLAMA_HOST: 'https://box/v1/' }, 'https://box'],
    [
      'anthropic',
      { ANTHROPIC_API_KEY: 'k', ANTHROPIC_END_POINT: 'https://box/anthropic/v1/messages' },
      'https://box/anthropic',
    ],
    ['openai', { OPENAI_API_KEY: 'k', OPENAI_ENDPOINT: 'https://box/v1/responses' }, 'https://box/v1'],
    ['openai-compatible', { OPENAI_BASE_URL: 'http://box/v1/chat/completions' }, 'http://box/v1'],
  ])('%s with %j is at %s', (name, variables, endpoint) => {
    expect(resolve(name, variables).endpoint).toBe(endpoint)
  })

  const dated = '2025-04-01-preview'
  test.each([
    ['/', undefined, '/openai/v1', undefined],
    ['', dated, '/openai', dated],
    ['/openai/v1/', dated, '/openai/v1', undefined],
    ['/openai/v1/responses?api-version=preview', undefined, '/openai/v1', 'preview'],
    [`/openai/responses?api-version=${dated}`, '2025-03-01-preview', '/openai', dated],
    [`/openai/deployments/mine/chat/completions?api-version=${dated}`, undefined, '/openai', dated],
    ['/openai/deployments/mine/chat/completions?api-version=2024-10-21', undefined, '/openai/v1', undefined],
    ['/gateway/openai/v1', undefined, '/gateway/openai/v1', undefined],
  ])('Azure at "%s" with version %s uses %s', (pasted, configured, path, version) => {
    const { endpoint, query } = resolve('azure-openai', {
      AZURE_OPENAI_API_KEY: 'k',
      AZURE_OPENAI_ENDPOINT: `https://r.example${pasted}`,
      AZURE_OPENAI_API_VERSION: configured,
    })
    expect([endpoint, query['api-version']]).toEqual([`https://r.example${path}`, version])
  })
})
