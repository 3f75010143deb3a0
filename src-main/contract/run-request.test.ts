import { expect, test } from 'vitest'
import { storedRequestSchema } from './run-request.ts'

test('each setting of a version 1 request becomes an override, and the rest stays', () => {
  const kept = { task: 'Tidy', bot: 'writing', tools: ['jq'], log: '/a.log', follows: '20270101-000000-000abc' }
  const settings = {
    ...{ systemPrompt: 'Be brief', model: 'openai/gpt', folder: '/a', access: 'review', sandbox: 'docker' },
    ...{ image: 'debian', network: 'bridge', askBeforeCommands: false },
    ...{ maxIterations: 3, timeoutSeconds: 9, maxTokens: 100, maxCost: 0.5 },
  }
  expect(storedRequestSchema.parse({ ...kept, ...settings })).toEqual({
    ...kept,
    overrides: {
      ...{ prompt: 'Be brief', model: 'openai/gpt', model_provider: '', folder: '/a', access: 'review' },
      ...{ sandbox: 'docker', image: 'debian', network: 'bridge', ask_before_commands: false },
      ...{ max_tool_iterations: 3, timeout_seconds: 9, max_total_tokens: 100, max_cost_usd: 0.5 },
    },
  })
})

test('a request with overrides is read as it is', () => {
  const request = { task: 'Tidy', bot: 'writing', overrides: { temperature: 0, folder: null } }
  expect(storedRequestSchema.parse(request)).toEqual(request)
})
