import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import { SdkError, SdkErrorCode } from '@modelcontextprotocol/client'
import { stringify } from 'smol-toml'
import { expect, onTestFinished, test, vi } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { everything, everythingScript, newest, small } from '../../e2e/support/mcp.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { Workspace } from '../workspace/workspace.ts'
import { Connection } from './connection.ts'
import { McpSupplier } from './supplier.ts'

const PATIENTLY = { timeout: 30_000 }

function setUp() {
  const workspace = new Workspace(scratchFolder())
  const supplier = new McpSupplier(workspace)
  onTestFinished(() => supplier.servers.close())
  const [warnings, hidden] = [[] as string[], [] as string[]]
  const path = (name: string) => join(workspace.home, name)
  const journal = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8').trim().split('\n') : [])

  async function begin(mcp_servers = ['*'], signal = new AbortController().signal) {
    const progress = { output() {}, notice: (level, text) => level === 'warning' && warnings.push(text) }
    const hide = (secrets) => hidden.push(...secrets)
    const tools = await supplier.tools({ plan: { settings: { mcp_servers } }, progress, signal, hide })
    const call = (name: string, input = {}, stop = signal) => tools.find((tool) => tool.name === name).run(input, stop)
    return { tools, names: tools.map(({ name }) => name), call }
  }
  async function save(name: string, value: string) {
    const vault = await workspace.vault()
    vault.keepInMemory()
    await vault.set({ kind: 'secret', name }, value)
  }
  const configure = (servers: object[], keys = {}) =>
    writeFileSync(workspace.configFile, stringify({ tools: { mcp: { ...keys, servers } } }))
  return { supplier, configure, begin, save, path, journal, warnings, hidden }
}

function isRunning(pid: string) {
  try {
    process.kill(Number(pid), 0)
    // Where nothing reaps orphans, a dead one stays listed.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

test('the real server works over stdio, with only its own variables', async () => {
  vi.stubEnv('OPENAI_API_KEY', 'sk-of-botyard')
  const { configure, begin, save, hidden, warnings } = setUp()
  await save('MINE', 'very-secret-value')
  const filters = { enabled_tools: ['get-*', 'echo', 'ecko'], disabled_tools: ['echo'] }
  configure([everything({ env: { GIVEN: '${secret:MINE}', MODE: 'careful' }, ...filters })])
  const { names, tools, call } = await begin()

  expect(names.filter((name) => !name.startsWith('mcp_everything__get-'))).toEqual([])
  expect(warnings).toEqual([expect.stringContaining('no tool "ecko"')])
  expect(tools.find(({ name }) => name.endsWith('get-sum')).parameters.required).toEqual(['a', 'b'])
  expect(await call('mcp_everything__get-sum', { a: 2, b: 3 })).toMatchObject({
    status: 'ok',
    text: 'The sum of 2 and 3 is 5.',
  })
  expect(await call('mcp_everything__get-sum', { a: 'two' })).toMatchObject({ status: 'failed' })
  const weather = await call('mcp_everything__get-structured-content', { location: 'Chicago' })
  expect(JSON.parse(weather.text)).toHaveProperty('temperature')
  const env = JSON.parse((await call('mcp_everything__get-env')).text)
  expect(env).toMatchObject({ GIVEN: '[secret]', MODE: 'careful', PATH: process.env.PATH })
  expect(env).not.toHaveProperty('OPENAI_API_KEY')
  expect(hidden).toContain('very-secret-value')
})

test.skipIf(lacksUnixFiles)(
  'the real server works over HTTP with a token, and after it has forgotten the session',
  async () => {
    const { configure, begin, save, path, warnings } = setUp()
    // It would take a port on every interface, so it gets a socket, behind a gate on the loopback.
    const socketPath = path('socket')
    const child = spawn(process.execPath, [everythingScript, 'streamableHttp'], { env: { PORT: socketPath } })
    onTestFinished(() => void child.kill('SIGKILL'))
    const forgotten = new Set()
    let session: unknown
    const gate = createServer((incoming, outgoing) => {
      const { method, url, headers } = incoming
      session = headers['mcp-session-id']
      if (headers.authorization !== 'Bearer right-token') return outgoing.writeHead(401).end(headers.authorization)
      if (forgotten.has(session)) return outgoing.writeHead(404).end()
      const onward = request({ socketPath, method, path: url, headers }, (answer) => {
        answer.on('error', () => {}).pipe(outgoing.writeHead(answer.statusCode, answer.headers))
      })
      incoming.pipe(onward.on('error', () => outgoing.destroy()))
    })
    onTestFinished(() => gate.close().closeAllConnections())
    await once(gate.listen(0, '127.0.0.1'), 'listening')
    await once(child.stdout.resume() && child.stderr, 'data')
    configure([{ name: 'far', url: `http://127.0.0.1:${gate.address().port}/mcp`, auth_secret: 'FAR' }])

    await begin()
    await save('FAR', 'wrong-token')
    await begin()
    expect(warnings).toEqual([
      expect.stringContaining('FAR, which is not saved'),
      expect.stringContaining('401: [secret]'),
    ])

    await save('FAR', 'right-token')
    const echo = async (run) => (await run.call('mcp_far__echo', { message: 'hi' })).text
    const first = await begin()
    expect(await echo(first)).toBe('Echo: hi')
    forgotten.add(session)
    expect(await echo(await begin())).toBe('Echo: hi')
    forgotten.add(session)
    expect(await echo(first)).toContain('was not repeated')
    expect(await echo(first)).toBe('Echo: hi')
  },
)

test('every page of tools is offered, under names and schemas that any provider takes', async () => {
  const { configure, begin } = setUp()
  configure([small('my files'), { ...small('off'), enabled: false }, small('unnamed')], { name_prefix: 'x' })
  const { names, tools, call } = await begin(['my*', 'off'])
  expect(new Set(names).size).toBe(9)
  for (const name of names) expect(name).toMatch(/^(?=x_my_files__)[\w-]{1,64}$/)
  const answers = await Promise.all(names.slice(-4).map(async (name) => (await call(name)).text))
  expect(answers).toEqual(['with a dot', 'with an underscore', 'first', 'second'])
  expect(tools[0].parameters).toEqual({ type: 'object', properties: { a: { type: 'string' } } })
  expect((await call('x_my_files__structured')).text).toBe('{"answer":42}')
  expect((await call('x_my_files__flood')).text).toMatch(/^startx{9000,15000}\n.*left out.*\nx{9000,15000}end$/)
})

test('servers start side by side, and the timeout of a call does not apply to a start', async () => {
  const { configure, begin, path, warnings } = setUp()
  const waiting = (own: string, other: string) =>
    small(own, { JOURNAL: path(own), WAIT_FOR: path(other), START_MS: '300' })
  configure([waiting('a', 'b'), waiting('b', 'a')], { timeout_seconds: 0.001 })
  expect((await begin()).names).toEqual(expect.arrayContaining(['mcp_a__pid', 'mcp_b__pid']))
  expect(warnings).toEqual([])
})

test('a server that never starts holds up neither Stop nor, past its limit, a run', async () => {
  const { configure, begin, path, journal, warnings } = setUp()
  const stuck = small('stuck', { JOURNAL: path('stuck'), WAIT_FOR: path('never') })
  configure([stuck])
  const stop = new AbortController()
  const beginning = begin(['*'], stop.signal)
  await expect.poll(() => journal('stuck'), PATIENTLY).toContain('start')
  stop.abort(new Error('Stopped'))
  await expect(beginning).rejects.toThrow('Stopped')

  configure([stuck], { startup_timeout_seconds: 0.1 })
  expect((await begin()).names).toEqual([])
  expect(warnings).toEqual([expect.stringContaining('raise startup_timeout_seconds')])
  await begin()
  expect(warnings[1]).toContain('in the background')
})

test('after one start that ran out of time, runs do not wait for the server until it is back', async () => {
  const { supplier, configure, begin, path, warnings } = setUp()
  const open = vi.spyOn(Connection.prototype, 'open')
  onTestFinished(() => open.mockRestore())
  open.mockRejectedValueOnce(new SdkError(SdkErrorCode.RequestTimeout, 'Timed out'))
  configure([small('s', { WAIT_FOR: path('go') })])
  for (let run = 0; run < 3; run++) expect((await begin()).names).toEqual([])
  expect(warnings.map((text) => text.includes('in the background'))).toEqual([false, true, true])

  writeFileSync(path('go'), '')
  const { server } = await supplier.servers.get('s')
  await expect.poll(() => server.state, PATIENTLY).toBe('ready')
  expect((await begin()).names).toContain('mcp_s__pid')
  expect(open).toHaveBeenCalledTimes(2)
})

test('of the variables in the config, only credentials are masked', async () => {
  const { supplier, configure } = setUp()
  const secret = { API_KEY: 'one', PGPASSWORD: 'two', MY_APIKEY: 'three', DATABASE: 'postgres://me:four@db/app' }
  const plain = { AUTH_MODE: 'disabled', MAX_TOKENS: '100000', MONKEY: 'capuchin', SITE: 'https://a.example:8/@me' }
  configure([small('s', { ...secret, ...plain })])
  const { server } = await supplier.servers.get('s')
  expect(new Set(server.launch.secrets)).toEqual(new Set(Object.values(secret)))
})

test('a timeout and Stop each cancel the call, and the server goes on', async () => {
  const { configure, begin, path, journal } = setUp()
  const servers = [small('s', { JOURNAL: path('s') })]
  configure(servers, { timeout_seconds: 0.05 })
  const { call } = await begin()
  expect(await call('mcp_s__hang')).toMatchObject({ status: 'timed-out' })

  configure(servers)
  const stop = new AbortController()
  const hanging = call('mcp_s__hang', {}, stop.signal)
  await expect.poll(() => journal('s').length, PATIENTLY).toBe(4)
  stop.abort(new Error('Stopped'))
  await expect(hanging).rejects.toThrow('Stopped')
  await call('mcp_s__pid')
  expect(journal('s')).toEqual(['start', 'call hang', 'cancelled', 'call hang', 'cancelled', 'call pid'])
})

test('a crash shows its stderr, is followed by a restart and no replay, and harms no other server', async () => {
  const { configure, begin, path, journal, warnings } = setUp()
  configure([small('s', { JOURNAL: path('s'), API_TOKEN: 'plain-token' }), small('other')])
  const { call } = await begin()
  const other = await call('mcp_other__pid')

  const crash = await call('mcp_s__crash')
  expect(crash).toMatchObject({ status: 'failed', text: expect.stringMatching(/status 3[^]*cheese, with \[secret\]/) })
  expect(warnings).toEqual([expect.stringContaining('Out of cheese')])
  expect(await call('mcp_s__pid')).toMatchObject({ status: 'ok' })
  expect(journal('s')).toEqual(['start', 'call crash', 'start', 'call pid'])
  expect(await call('mcp_other__pid')).toEqual(other)
})

test('a server that cannot start is left out, and is tried three times until it is tested', async () => {
  const { supplier, configure, begin, path, journal, warnings } = setUp()
  const missing = { name: 'missing', command: 'no-such-program --flag' }
  configure([small('broken', { JOURNAL: path('broken'), BROKEN: '1' }), missing, small('fine')])
  expect((await begin()).names).toContain('mcp_fine__pid')
  expect(warnings.toSorted()).toEqual([
    expect.stringMatching(/"broken" is left out[^]*No database is configured/),
    // On Windows, cmd.exe is the one to say so.
    expect.stringMatching(/"no-such-program --flag"( was not found|.*internal or external)/),
  ])
  for (let run = 0; run < 4; run++) await begin(['broken'])
  expect(journal('broken')).toHaveLength(3)
  expect(warnings.at(-1)).toMatch(/3 times in a row[^]*No database/)
  expect(await supplier.servers.test('broken')).toMatchObject({
    state: 'failed',
    stderr: 'No database is configured\n',
  })
  expect(journal('broken')).toHaveLength(4)
})

test('a connection outlives its run, follows the config, and leaves no process behind', async () => {
  const { supplier, configure, begin, path, journal } = setUp()
  const pid = async () => (await (await begin()).call('mcp_s__pid')).text
  configure([small('s')])
  const first = await pid()
  const going = await begin()
  configure([{ ...small('s'), disabled_tools: ['crash'] }])
  expect((await going.call('mcp_s__crash')).text).toContain('switched this tool off')
  expect(await pid()).toBe(first)

  configure([small('s', { STUBBORN: '1', JOURNAL: path('s') })])
  const pids = [first, await pid(), journal('s')[0].replace('child ', '')]
  await expect.poll(() => pids.map(isRunning), PATIENTLY).toEqual([false, true, true])
  await supplier.servers.close()
  expect(isRunning(pids[1])).toBe(false)
  await expect.poll(() => isRunning(pids[2]), PATIENTLY).toBe(false)
})

test('a server that refuses the older handshake is greeted with the newer', async () => {
  const { configure, begin, warnings } = setUp()
  configure([newest])
  const { names, call } = await begin()
  expect([warnings, names]).toEqual([[], [expect.stringContaining('greet')]])
  expect(await call(names[0])).toMatchObject({ status: 'ok', text: 'Hello' })
})
