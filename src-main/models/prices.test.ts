import { expect, test } from 'vitest'
import { asker, failureOf, load, serve, task } from '../../e2e/support/model-calls.ts'
import { parseConfig } from '../workspace/config-file.ts'

const { signal } = new AbortController()
const usage = { inputTokens: 100_000, cacheReadTokens: 50_000, cacheWriteTokens: 10_000, outputTokens: 1000 }

test('a listed model has its price, with cached tokens at theirs, and its context less room for the reply', async () => {
  await serve(() => ({}))
  const model = await load('anthropic/claude-sonnet-4-5')
  expect(model.costOf(usage)).toBeCloseTo(0.04 * 3 + 0.05 * 0.3 + 0.01 * 3.75 + 0.001 * 15, 8)
  expect(model.costOf({ inputTokens: 10, cacheReadTokens: 99, outputTokens: 0 })).toBeGreaterThan(0)
  expect(await (await load('azure-openai/gpt-4o', { sampling: { max_new_tokens: 8000 } })).contextTokens(signal)).toBe(
    120_000,
  )
})

test("a provider of one's own is priced by its address, and never by the model's name alone", async () => {
  const at = async (base_url) =>
    (await load('mine/deepseek-chat', { config: { providers: { mine: { api_format: 'openai', base_url } } } })).costOf(
      usage,
    )
  expect(await at('https://api.deepseek.com/v1')).toBeGreaterThan(0)
  expect(await at('http://127.0.0.1:1234/v1')).toBeUndefined()
})

test('an unlisted model has no price and no size until the config gives them', async () => {
  await serve(() => ({}))
  const unknown = await load('openai/scripted')
  expect([unknown.costOf(usage), await unknown.contextTokens(signal)]).toEqual([undefined, undefined])
  const models = {
    'openai/scripted': { input_price: 10, output_price: 100, cache_read_price: 1, context_tokens: 8000 },
  }
  const known = await load('openai/scripted', { config: { models } })
  expect([known.costOf(usage), await known.contextTokens(signal)]).toEqual([0.65, 6000])
})

test('half of a price is a mistake in the config', () => {
  expect(() => parseConfig('[models."a/b"]\ninput_price = 1\n', 'config.toml')).toThrow(/config.toml:2: .*output_price/)
})

test('Ollama is free only for a model that runs on this computer', async () => {
  const server = await serve(() => ({ text: 'Hello' }))
  expect((await load('ollama/qwen3')).costOf(usage)).toBe(0)
  expect((await load('ollama/gpt-oss:120b-cloud')).costOf(usage)).toBeUndefined()
  const config = { providers: { ollama: { base_url: 'https://ollama.example' } } }
  expect((await load('ollama/qwen3', { config })).costOf(usage)).toBeUndefined()
  server.catalog.remoteHost = 'https://ollama.com:443'
  const renamed = await load('ollama/renamed')
  await asker(renamed)()
  expect(renamed.costOf(usage)).toBeUndefined()
})

test.each([
  [131_072, undefined, 16_384],
  [8192, undefined, 8192],
  [131_072, 40_000, 40_000],
  [8192, 40_000, 8192],
])('Ollama, with a model of %i tokens and a setting of %s, is held to %i', async (trained, context_tokens, num_ctx) => {
  const server = await serve(() => ({ text: 'Hello' }))
  server.catalog.contextLength = trained
  const model = await load('ollama-local/qwen3:latest', { config: { models: { 'ollama/qwen3': { context_tokens } } } })
  await asker(model)()
  expect(server.wire[0].body).toMatchObject({ options: { num_ctx }, truncate: false, shift: false })
  expect(await model.contextTokens(signal)).toBe(num_ctx * 0.75)
})

test('Ollama is not sent a picture that it would drop', async () => {
  const server = await serve(() => ({ text: 'A cat' }))
  server.catalog.capabilities = ['completion', 'tools']
  const messages = [{ ...task, pictures: [Buffer.from([0xff, 0xd8])] }]
  expect((await failureOf(asker(await load('ollama/qwen3'))({ messages }))).code).toBe('model-no-vision')
})
