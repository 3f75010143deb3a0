import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { grantsOf, requireGrants } from '../automations/grants.ts'
import { requestFrom } from '../contract/run-request.ts'
import { openEngine } from '../engine.ts'

const request = { bot: 'clerk', task: 'File them.', model: 'ollama/unused' }

/** Admitting starts no run, so no host is contacted. */
function engineWith(config: string) {
  const home = scratchFolder({ 'config.toml': config, 'agents/clerk.md': 'You file letters.' })
  const engine = openEngine(home)
  onTestFinished(() => engine.close())
  return { engine, write: (path: string, text: string) => writeFileSync(join(home, path), text) }
}

const onHost = (host: string) => `[sandbox]\nkind = "ssh"\nssh = { host = "${host}", user = "bot" }\n`

test('leaving the sandbox is agreed to for one bot, job, set of tools and host', async () => {
  const { engine, write } = engineWith(onHost('one.invalid'))
  const ask = vi.fn(async () => true)
  const questionsFor = async (changes = {}) => {
    ask.mockClear()
    await engine.runs.admit(requestFrom({ ...request, ...changes }), { ask })
    return ask.mock.calls.flat()
  }

  await expect(engine.runs.admit(requestFrom(request), { ask: async () => false })).rejects.toMatchObject({
    code: 'place-not-allowed',
  })
  expect(await questionsFor()).toMatchObject([{ kind: 'unconfined', bot: 'clerk', host: 'bot@one.invalid' }])
  expect(await questionsFor({ task: 'Another task.' })).toEqual([])
  expect(await questionsFor({ bot: 'reading' })).toHaveLength(1)
  expect(await questionsFor({ sandbox: 'local' })).toMatchObject([{ host: undefined }])
  expect(await questionsFor({ sandbox: 'builtin' })).toEqual([])
  expect(await questionsFor({ tools: ['tesseract_ocr'] })).toMatchObject([{ tools: ['tesseract_ocr'] }])
  write('agents/clerk.md', 'You are another bot of the same name.')
  expect(await questionsFor()).toHaveLength(1)
  write('config.toml', onHost('second.invalid'))
  expect(await questionsFor()).toMatchObject([{ host: 'bot@second.invalid' }])
})

test('a schedule does not follow a changed default out of the sandbox', async () => {
  const { engine, write } = engineWith('[sandbox]\nkind = "builtin"\n')
  const automations = await engine.automations()
  const { id } = await automations.save({
    request: requestFrom(request),
    timing: { kind: 'cron', expression: '0 9 * * *', timeZone: 'UTC' },
  })
  write('config.toml', '[sandbox]\nkind = "local"\n')

  await automations.runNow(id)
  await expect
    .poll(async () => (await automations.jobs.records.get(id)).last?.problem?.message, { timeout: 20_000 })
    .toContain('would now get a shell on this computer, with no sandbox')
  expect(await engine.runs.history.summaries()).toEqual([])
})

test('a schedule does not follow its bot to an MCP server or a cluster, unless it is of version 1', async () => {
  const { engine, write } = engineWith('[sandbox]\nkind = "builtin"\n')
  const naming = (servers) => write('agents/clerk.md', `---\nmcp_servers: [${servers}]\n---\nYou file letters.`)
  naming('"files*"')
  const automations = await engine.automations()
  const timing = { kind: 'cron', expression: '0 9 * * *', timeZone: 'UTC' }
  const { id } = await automations.save({ request: requestFrom(request), timing })
  const check = async () =>
    requireGrants((await automations.jobs.records.get(id)).allowed, await engine.runs.admit(requestFrom(request)))

  naming('files2')
  await expect(check()).resolves.toBeUndefined()
  naming('files, mail')
  await expect(check()).rejects.toThrow('would now get the MCP server mail,')
  write('config.toml', '[sandbox]\nkind = "kubernetes"\n')
  await expect(check()).rejects.toThrow('would now get leave to run in the environment "kubernetes"')

  const file = `automations/schedules/${id}.json`
  write(file, JSON.stringify({ ...JSON.parse(readFileSync(join(engine.workspace.home, file), 'utf8')), version: 1 }))
  await expect(check()).resolves.toBeUndefined()
})

test("a channel's message leaves the sandbox only where that channel's table allows it", async () => {
  const { engine } = engineWith(`${onHost('one.invalid')}[channels.telegram]\nmay_run_on = ["ssh"]\n`)
  const from = (channel: string, sandbox?: string) =>
    engine.runs.admit(requestFrom({ ...request, sandbox, chat: { channel, id: '1' } })).then(grantsOf)

  expect(await from('telegram')).toEqual([{ kind: 'shell', sandbox: 'ssh', host: 'bot@one.invalid' }])
  await expect(from('telegram', 'local')).rejects.toThrow('may not start a bot on this computer')
  await expect(from('mail')).rejects.toThrow('may not start a bot on the SSH host')
  expect(await from('console', 'local')).toEqual([{ kind: 'shell', sandbox: 'local' }])
})
