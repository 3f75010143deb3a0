import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'smol-toml'
import { expect, onTestFinished, test, vi } from 'vitest'
import { requestFrom } from '../src-main/contract/run-request.ts'
import { openEngine } from '../src-main/engine.ts'
import { Subscriber } from '../src-main/extensions/events.ts'
import { ExtensionLoader } from '../src-main/extensions/loader.ts'
import { startModelServer, type Script } from './support/model-server.ts'
import { scratchFolder, writeFiles } from './support/scratch.ts'
import { variablesFor } from './support/test-workspace.ts'

const calling =
  (...calls: [string, object][]): Script =>
  ({ turn }) =>
    turn < calls.length ? { calls: [{ name: calls[turn][0], arguments: calls[turn][1] }] } : { text: 'Done' }
const adding = (name: string) =>
  `(mb) => mb.tool({ name: '${name}', description: 'A', input: mb.z.object({}), run() {} })`

/** `register` is the module `own`, which is named unless `tables` names others. */
async function extended(register, { script = calling(), files = {}, tables = {} } = {}) {
  const model = await startModelServer(script)
  onTestFinished(() => model.close())
  const config = { llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } }
  const home = scratchFolder({
    'config.toml': stringify({ ...config, ...tables, extensions: { modules: ['own'], ...tables.extensions } }),
    'own.cjs': 'exports.register = (mb) => globalThis.ownRegister(mb)',
    ...files,
  })
  const variables = { ...model.env, ...variablesFor(home), BOTYARD_VAULT_PASSWORD: 'a long passphrase' }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  vi.stubGlobal('ownRegister', register)
  let log = ''
  const spy = vi.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((log += text)))
  onTestFinished(() => spy.mockRestore())
  const engine = openEngine(home)
  onTestFinished(() => engine.close())
  const run = async (request = {}) =>
    (await engine.runs.start(requestFrom({ bot: 'assistant', task: 'Go', ...request }), { approve: () => true }))
      .finished
  const observations = () => model.requests.at(-1).messages.flatMap(({ role, text }) => (role === 'tool' ? text : []))
  return { home, engine, model, run, observations, log: () => log }
}

test('every kind of module loads, and each broken one is reported and adds nothing', async () => {
  const files = {
    'typed.ts': `const register: (mb: any) => void = ${adding('typed')}\nexport { register }`,
    'esm.mjs': `export const register = ${adding('esm')}`,
    'nested/tool.js': `module.exports = { register: ${adding('nested')} }`,
    'node_modules/@acme/kit/package.json': '{"name":"@acme/kit","type":"module","exports":"./lib/main.js"}',
    'node_modules/@acme/kit/lib/main.js': `export const register = ${adding('packaged')}`,
    'unnamed.js': `exports.register = ${adding('unnamed')}`,
    'syntax.ts': 'export function register( {',
    'empty.js': 'exports.other = 1',
    'half.js': `exports.register = (mb) => { (${adding('half')})(mb); mb.on('turn.done', () => {}) }`,
    'twin.js': `exports.register = ${adding('typed')}`,
    'shadow.js': `exports.register = ${adding('shell')}`,
  }
  const broken = {
    syntax: 'ParseError',
    empty: 'no function named register',
    half: 'mb.on needs one of',
    twin: 'is taken',
    shadow: 'is taken',
    vitest: 'no script or package',
  }
  const modules = ['typed', ...Object.keys(broken), './esm.mjs', 'nested.tool', '@acme/kit']
  const { engine, model, run } = await extended(undefined, { files, tables: { extensions: { modules } } })
  expect((await run()).result).toBe('Done')
  const { tools } = model.requests[0]
  expect(tools).toEqual(expect.arrayContaining(['typed', 'esm', 'nested', 'packaged']))
  expect(tools.filter((name) => ['half', 'unnamed', 'shell'].includes(name))).toEqual(['shell'])
  const failed = (await (await engine.extensions()).list()).filter(({ problem }) => problem)
  expect(failed.map(({ name, problem }) => [name, problem.message])).toEqual(
    Object.entries(broken).map(([name, why]) => [name, expect.stringContaining(why)]),
  )
})

test('bad arguments never reach a handler, a throw is an observation, and secrets are masked', async () => {
  const reached = []
  const parameters = { type: 'object', properties: { n: { type: 'integer', minimum: 1 } }, required: ['n'] }
  const { engine, model, run, observations, log } = await extended(
    (mb) => {
      mb.logger.info(mb.config)
      mb.addPromptFragment('Speak like a pilot.')
      mb.addTool({ name: 'plain', description: 'A', parameters, run: (input) => reached.push(input, mb.config.key) })
      const leak = () => Promise.reject(new Error(`No luck with ${mb.config.key}`))
      mb.tool({ name: 'typed', description: 'B', input: mb.z.object({ n: mb.z.number() }), run: leak })
    },
    {
      script: calling(['plain', { n: 0 }], ['typed', { n: 'x' }], ['plain', { n: 2 }], ['typed', { n: 1 }]),
      tables: { extensions: { config: { own: { key: '${secret:OWN_KEY}' } } } },
    },
  )
  const extensions = await engine.extensions()
  expect((await extensions.list())[0].problem.code).toBe('secret-missing')
  await (await engine.workspace.vault()).set({ kind: 'secret', name: 'OWN_KEY' }, 'hunter2-hunter2')
  const { runId } = await run()
  expect(reached).toEqual([{ n: 2 }, 'hunter2-hunter2'])
  const invalid = expect.stringContaining('invalid_tool_arguments')
  expect(observations()).toEqual([invalid, invalid, '2', 'typed failed: No luck with [secret]'])
  expect(model.requests[0].system).toContain('Speak like a pilot.')
  expect(log()).toContain("[own] { key: '[secret]' }")
  expect(JSON.stringify(engine.runs.read(runId))).not.toContain('hunter2')
})

test('handlers hear each event of a turn before closing ends, whatever other handlers and services do', async () => {
  const heard = []
  const order = [
    'message.in',
    'turn.started',
    'reasoning',
    'tool.started',
    'approval.requested',
    'approval.resolved',
    'tool.completed',
    'tool.started',
    'tool.failed',
    'reply.out',
    'file.out',
    'turn.completed',
  ]
  const script: Script = ({ turn }) =>
    [{ reasoning: 'Hmm', command: 'echo hi > /outputs/a.txt' }, { calls: [{ name: 'nothing', arguments: {} }] }][
      turn
    ] ?? { text: 'Done' }
  const stop = vi.fn()
  const { engine, run, log } = await extended(
    (mb) => {
      mb.on('turn.started', () => Promise.reject(new Error('Clumsy')))
      for (const type of new Set([...order, 'turn.failed'])) mb.on(type, (event) => heard.push(event))
      mb.addService({ start: () => Promise.reject(new Error('No port')), stop() {} })
      mb.addService({ start() {}, stop })
    },
    { script },
  )
  await (await engine.extensions()).start('console')
  const { runId } = await run({ askBeforeCommands: true })
  await run({ askBeforeCommands: true, maxIterations: 1 })
  await engine.close()
  const first = heard.filter((event) => event.runId === runId)
  expect(first.map(({ type }) => type)).toEqual(order)
  expect(first.at(-2)).toMatchObject({ name: 'a.txt', size: 3 })
  expect(heard.at(-1)).toMatchObject({ type: 'turn.failed', error: 'Max iterations 1 reached' })
  expect(log()).toMatch(/did not start: No port[^]*Clumsy/)
  expect(stop).toHaveBeenCalledOnce()
})

test('a slow handler keeps 128 events waiting, and loses the rest', async () => {
  const [heard, warn] = [[], vi.fn()]
  const subscriber = new Subscriber('reasoning', ({ text }) => heard.push(text), { warn })
  for (let text = 0; text < 200; text++) subscriber.offer({ type: 'reasoning', text })
  await subscriber.drained
  subscriber.offer({ type: 'reasoning', text: 'later' })
  await subscriber.drained
  expect(heard).toEqual([...Array(128).keys(), 'later'])
  expect(warn).toHaveBeenCalledOnce()
})

test('an extension serves a model and an environment', async () => {
  const { run } = await extended(
    (mb) => {
      mb.addEnvironment('echo', () => ({
        start() {},
        stop() {},
        execute: (line) => ({ stdout: `ran ${line}`, returnCode: 0 }),
      }))
      mb.addModelProvider('house', (name) => {
        let turn = 0
        const ask = (text) =>
          turn++ ? { task_done: true, thoughts: text, command: '' } : { task_done: false, thoughts: '', command: name }
        return { ask, clearHistory() {} }
      })
    },
    { files: { 'agents/far.md': '---\nsandbox: echo\nmodel: house/large/v2\n---\nWork.' } },
  )
  expect((await run({ bot: 'far' })).result).toContain('ran large/v2')
  await expect(run({ sandbox: 'ecco' })).rejects.toMatchObject({
    code: 'unknown-sandbox',
    hint: expect.stringContaining('echo'),
  })
})

test('a run that could change an extension, a link to it or the config is refused before any code loads', async () => {
  const root = scratchFolder({
    'code/real.cjs': 'exports.register = (mb) => globalThis.ownRegister(mb)',
    'other/own.js': '',
  })
  for (const name of ['links', 'named', 'future']) mkdirSync(join(root, name))
  symlinkSync(join(root, 'code'), join(root, 'links/code'))
  symlinkSync(join(root, 'links/code/real.cjs'), join(root, 'named/linked.cjs'))
  const register = vi.fn()
  const modules = [join(root, 'named/linked.cjs'), join(root, 'future/missing.ts')]
  const { home, run } = await extended(register, { tables: { extensions: { modules } } })
  writeFiles(home, { 'node_modules/dependency/index.js': '' })
  const inRoot = ['', 'code', 'links', 'named', 'future'].map((name) => join(root, name))
  for (const folder of [...inRoot, home, join(home, 'node_modules/dependency')]) {
    for (const access of ['read-write', 'review']) {
      await expect(run({ folder, access }), folder).rejects.toMatchObject({ code: 'extension-in-folder' })
    }
  }
  expect(register).not.toHaveBeenCalled()
  expect(existsSync(join(home, 'runs'))).toBe(false)
  expect((await run({ folder: root, access: 'read-only' })).status).toBe(true)
  expect((await run({ folder: join(root, 'other'), access: 'read-write' })).status).toBe(true)
  expect(register).toHaveBeenCalledOnce()
})

test('no module is found in the bot’s folder or the current directory, or added from a folder that a bot is changing', async () => {
  const register = vi.fn()
  const planted = 'exports.register = (mb) => globalThis.ownRegister(mb)'
  const folder = scratchFolder({ 'planted.js': planted, 'node_modules/planted/index.js': planted })
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder)
  onTestFinished(() => cwd.mockRestore())
  const tables = { extensions: { modules: ['planted', './planted.js'] } }
  const { engine } = await extended(register, { tables, script: () => ({ hang: true }) })
  await engine.runs.start(requestFrom({ bot: 'assistant', task: 'Go', folder, access: 'read-write' }))
  const extensions = await engine.extensions()
  await expect(extensions.add(join(folder, 'planted.js'))).rejects.toMatchObject({ code: 'extension-in-folder' })
  expect((await extensions.list()).map(({ problem }) => problem.code)).toEqual([
    'missing-extension',
    'missing-extension',
  ])
  expect(register).not.toHaveBeenCalled()
})

test('a channel gets its table, and one that cannot ask has its approvals denied', async () => {
  const replies = []
  let host
  const { engine, observations } = await extended(
    (mb) =>
      mb.addChannel(
        'pipe',
        (given) => ((host = given), { start() {}, stop() {}, deliver: (reply) => replies.push(reply) }),
      ),
    {
      script: calling(['shell', { command: 'echo $((6 * 7))' }]),
      tables: {
        channels: { pipe: { width: 3 } },
        tools: { approval: { require_approval: ['shell'], timeout_seconds: 600 } },
      },
    },
  )
  await (await engine.extensions()).start('daemon')
  expect(host.config).toEqual({ width: 3 })
  await Promise.all([
    host.publish({ chatId: 'a', text: 'Go' }),
    host.publish({ chatId: 'a', text: 'Go', bot: 'nobody' }),
  ])
  expect(replies.map(({ text }) => text)).toEqual(['Done', expect.stringContaining('nobody')])
  expect(observations()).toEqual([expect.not.stringContaining('42')])
})

test('an import that stalls runs out of time, and the host program keeps its own rule for rejections', async () => {
  const { engine } = await extended(undefined)
  const listeners = process.listenerCount('unhandledRejection')
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const loader = new ExtensionLoader(engine.workspace, () => {})
  const loading = loader.load('slow', { config: {} }, () => new Promise(() => {}), [], undefined)
  vi.advanceTimersByTime(30_000).useRealTimers()
  expect((await loading).problem.message).toContain('30 seconds')
  expect(process.listenerCount('unhandledRejection')).toBe(listeners)
})
