import { expect, onTestFinished, vi } from 'vitest'
import { configSchema } from '../../src-main/contract/config.ts'
import { BotyardError } from '../../src-main/contract/errors.ts'
import { chooseModel } from '../../src-main/models/choose-model.ts'
import { startModelServer } from './model-server.ts'

export const PROVIDERS = ['openai', 'azure-openai', 'anthropic', 'ollama-local', 'openai-compatible']

export const shell = {
  name: 'shell',
  description: 'Run a command',
  parameters: { type: 'object', properties: { command: { type: 'string' } }, required: ['command'] },
}
export const task = { role: 'user', text: 'Count the files' }
export const resultOf = (call, text = 'ok', failed = false) => ({ role: 'tool', call, text, failed })

export async function serve(script) {
  const server = await startModelServer(script)
  onTestFinished(() => (vi.unstubAllEnvs(), server.close()))
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
  return server
}

export function load(id, { config = {}, sampling = {} } = {}) {
  return chooseModel(id, configSchema.parse(config), sampling).load()
}

export async function connect(id, options = {}) {
  return asker(await load(id, options))
}

export function asker(model) {
  const signal = new AbortController().signal
  return (request = {}) =>
    model.reply({ system: 'Be brief.', messages: [task], tools: [shell], signal, onDelta() {}, ...request })
}

export async function askOnce(id, { config, sampling, ...request } = {}) {
  const ask = await connect(id, { config, sampling })
  return ask(request)
}

export async function failureOf(reply) {
  const error = await reply.then(
    () => expect.unreachable('the reply succeeded'),
    (thrown) => thrown,
  )
  expect(error).toBeInstanceOf(BotyardError)
  expect(error.hint).toMatch(/\w/)
  return error
}
