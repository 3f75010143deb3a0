import { execFile } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { stringify } from 'smol-toml'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { asker, failureOf, load, shell } from '../support/model-calls.ts'
import { startOllama } from './ollama-server.ts'
import { downloadWeights } from './weights.ts'

const WEIGHTS = 'HuggingFaceTB/SmolLM2-360M-Instruct'
const MODEL = 'smollm2-tools'

const root = fileURLToPath(new URL('../..', import.meta.url))
const cache = join(root, '.cache')
const image = process.env.BOTYARD_TEST_BASE_IMAGE ?? 'debian:bookworm-slim'
let ollama

beforeAll(async () => {
  const weights = await downloadWeights(WEIGHTS, cache)
  ollama = await startOllama(process.env.BOTYARD_TEST_OLLAMA ?? 'ollama', cache)
  // These weights come with no template for tools. Ours shows two sample calls, which a model this small needs.
  await ollama.importModel(MODEL, weights, new URL('smollm2.template', import.meta.url))
  console.log(`Ollama ${ollama.version} serves ${WEIGHTS}`)
})

afterAll(() => ollama?.close())

async function createWorkspace() {
  const scratch = await mkdtemp(join(tmpdir(), 'botyard-live-'))
  onTestFinished(() => rm(scratch, { recursive: true, force: true }))
  const [home, folder] = [join(scratch, 'home'), join(scratch, 'project')]
  await Promise.all([mkdir(home), mkdir(folder)])
  // Ollama ignores the key, but two of the providers will not start without one.
  const api_key = 'not-checked-by-ollama'
  const providers = {
    'ollama-local': { base_url: ollama.url },
    openai: { base_url: `${ollama.url}/v1`, api_key },
    anthropic: { base_url: ollama.url, api_key },
    'openai-compatible': { base_url: `${ollama.url}/v1`, api_key },
  }
  await writeFile(join(home, 'config.toml'), stringify({ llm: { temperature: 0, max_new_tokens: 200 }, providers }))

  const botyard = (...args) =>
    new Promise((resolve, reject) => {
      const options = { env: { ...process.env, BOTYARD_HOME: home } }
      execFile(process.execPath, [join(root, 'out/main/cli.js'), ...args, '--json'], options, (error, stdout) =>
        stdout ? resolve(JSON.parse(stdout)) : reject(error),
      )
    })
  return { folder, botyard }
}

test.each(['ollama', 'openai', 'anthropic', 'openai-compatible'])(
  'a real model runs a command in Docker through %s',
  async (provider) => {
    const { folder, botyard } = await createWorkspace()
    const number = randomInt(1000, 10_000)
    const result = await botyard(
      ...[
        'run',
        `Run this command: echo ${number} > number.txt`,
        '--bot',
        'writing',
        '--model',
        `${provider}/${MODEL}`,
      ],
      ...['--folder', folder, '--access', 'read-write', '--sandbox', 'docker', '--image', image],
      ...['--max-iterations', '4', '--timeout', '400'],
    )
    const { steps } = await botyard('runs', 'show', result.runId)
    const calls = steps.filter(({ kind }) => kind === 'call')
    console.log(provider, { calls: calls.map(({ call }) => call.arguments), ...result })

    expect(result).toMatchObject({ status: true, error: null })
    expect(calls[0]).toMatchObject({ call: { name: 'shell' }, observation: { status: 'ok' } })
    expect(await readFile(join(folder, 'number.txt'), 'utf8')).toBe(`${number}\n`)
  },
)

function connect(provider: string, details: object) {
  const id = `${provider}/${MODEL}`
  const providers = { [provider]: { base_url: `${ollama.url}/v1`, api_key: 'not-checked-by-ollama' } }
  return load(id, {
    config: { providers, models: { [id]: details } },
    sampling: { temperature: 0, max_new_tokens: 200 },
  })
}

test('Ollama refuses a conversation that outgrows its context', async () => {
  const ask = asker(await connect('ollama', { context_tokens: 2048 }))
  const old = [
    { role: 'user', text: 'one two three four five '.repeat(600) },
    { role: 'assistant', text: 'Noted.', calls: [] },
  ]
  const error = await failureOf(ask({ messages: [...old, { role: 'user', text: 'Say hello.' }] }))
  expect(error.code, error.message).toBe('model-context-full')
})

test.each(['ollama', 'openai', 'openai-compatible'])(
  'the schema holds a real model to the JSON reply through %s',
  async (provider) => {
    const ask = asker(await connect(provider, { tool_calling: 'json' }))
    const tools = [shell, { ...shell, name: 'other' }]
    const { message } = await ask({ messages: [{ role: 'user', text: 'Run this command: ls' }], tools })
    console.log(provider, message)
    // A model this small may still call itself done too early.
    if (message.native) expect(JSON.parse(message.native.unreadable)).toHaveProperty('task_done')
    else expect(message.text || message.calls[0]).toBeTruthy()
  },
)
