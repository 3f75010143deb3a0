import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as botyard from 'botyard'
import { expect, test, vi } from 'vitest'
import { cliWith, commands } from './support/cli.ts'
import { scratchFolder } from './support/scratch.ts'

const { AgentBoss, LogAnalysisBot, MicroBot, Mount, parseToolDefinition, WritingBot } = botyard

async function setUp(script) {
  const { home, server } = await cliWith(script, { sandbox: 'kind = "builtin"' })
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
  return { home, server }
}

test('exports no more than is promised', () => {
  expect(Object.keys(botyard).sort().join(' ')).toBe(
    'AgentBoss BotyardError BrowsingBot LogAnalysisBot MicroBot Mount ReadingBot WritingBot extractDocuments extractFormFields parseToolDefinition resumeBatch retryBatch runBatch trustTool',
  )
})

test('runs of one bot take turns and remember each other, until its history is cleared', async () => {
  const { home } = await setUp(({ messages }) => ({ text: messages.map(({ text }) => text[0]).join('') }))
  const bot = new MicroBot({ home })
  const types = []
  const results = await Promise.all([bot.run('a', { onEvent: ({ type }) => types.push(type) }), bot.run('b')])
  bot.clearHistory()
  expect([...results, await bot.run('c')].map(({ result }) => result)).toEqual(['a', 'aab', 'c'])
  expect(results[0].spent).toEqual({ iterations: 1, tokens: 15, cost: null })
  expect([types[0], types.at(-1)]).toEqual(['run.started', 'run.finished'])
})

test('a signal stops a run, and resume goes on with it', async () => {
  const { home } = await setUp(commands('sleep 100', 'echo after > after.txt'))
  const folderToMount = scratchFolder()
  const bot = new WritingBot({ home, folderToMount })
  const stop = new AbortController()
  const stopped = await bot.run('Go', {
    signal: stop.signal,
    onEvent: ({ type }) => type === 'call.started' && stop.abort(),
  })
  expect(stopped).toMatchObject({ status: false, error: 'Stopped' })
  expect(await bot.resume(stopped.runId)).toMatchObject({ status: true, spent: { iterations: 3 } })
  expect(readFileSync(join(folderToMount, 'after.txt'), 'utf8')).toBe('after\n')
})

test('LogAnalysisBot is given its log', async () => {
  const { home } = await setUp(commands('grep ERROR /var/log/app.log'))
  const log = join(scratchFolder({ 'app.log': 'fine\nERROR disk full\n' }), 'app.log')
  expect((await new LogAnalysisBot({ home }).run('Why?', { log })).result).toBe('ERROR disk full\n')
})

test('a custom model delegates in a custom environment, where tools are installed and uninstalled', async () => {
  const { home } = await setUp(commands())
  const yaml = 'name: t\nusage_instructions_to_llm: Use t.\ninstall_commands: [add t]\nuninstall_commands: [drop t]\n'
  const tool = parseToolDefinition(join(scratchFolder({ 't.yaml': yaml }), 't.yaml'))
  const calls = []
  const environment = {
    start: () => calls.push('start'),
    stop: () => calls.push('stop'),
    execute: (command) => (calls.push(command), command === 'hang' ? new Promise(() => {}) : { returnCode: 0 }),
  }
  const replies = [
    { task_done: false, thoughts: '', tool: { name: 'delegate', arguments: { task: 'Part' } } },
    { task_done: false, thoughts: '', command: 'hang', timeout_seconds: 0.05 },
    { task_done: true, thoughts: 'It hung.' },
    { task_done: true, thoughts: 'Done.' },
  ]
  const heard = []
  const model = { ask: (message) => (heard.push(message), replies.shift()), clearHistory() {} }
  const { result } = await new AgentBoss({ home, model, environment, additionalTools: [tool] }).run('Go')
  expect(result).toBe('Done.')
  expect(calls).toEqual(['start', 'add t', 'hang', 'drop t', 'stop'])
  expect(heard.slice(2)).toEqual([expect.stringContaining('Timed out'), expect.stringContaining('It hung.')])
})

test('a wrong call names its fault', async () => {
  const { home } = await setUp(commands())
  const hostPath = scratchFolder()
  const mount = (sandboxPath) => new Mount({ hostPath, sandboxPath, permission: 'READ_WRITE' })
  expect(() => new WritingBot({ folderToMont: hostPath })).toThrow('folderToMont')
  expect(() => new WritingBot({ model: { ask() {} } })).toThrow('clearHistory')
  expect(() => mount('src')).toThrow('starts with a slash')
  expect(() => parseToolDefinition(join(hostPath, 'none.yaml'))).toThrow('There is no file')
  await expect(new MicroBot({ home, folderToMount: mount('/outputs') }).run('Go')).rejects.toThrow('needs for itself')
  await expect(new MicroBot({ home }).run('Go', { additionalMounts: [mount('/a')] })).rejects.toThrow('only one')
})
