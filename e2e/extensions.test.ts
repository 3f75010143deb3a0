import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { cliWith } from './support/cli.ts'
import { startTelegramServer, TOKEN } from './support/telegram-server.ts'

const example = readFileSync(new URL('../examples/word-count.ts', import.meta.url), 'utf8')
const named = (...modules: string[]) => `kind = "builtin"\n[extensions]\nmodules = ${JSON.stringify(modules)}`

test('the word-count example answers in the console, with a service beside it and a broken module left out', async () => {
  const service = `exports.register = (mb) =>
    mb.addService({ start: () => mb.logger.info('up'), stop: () => mb.logger.info('down') })`
  const { botyard } = await cliWith(
    ({ turn, lastObservation }) =>
      turn === 0
        ? { calls: [{ name: 'word_count', arguments: { text: 'lazy senior dev' } }] }
        : { text: lastObservation },
    {
      sandbox: named('old_tool', 'my_tool', 'service.cjs'),
      files: { 'my_tool.ts': example, 'old_tool.py': '', 'service.cjs': service },
    },
  )
  const { status, stdout, stderr } = await botyard('console', '--once', "How many words in 'lazy senior dev'?")
  expect({ status, stdout }).toEqual({ status: 0, stdout: '{"words":3}\n' })
  expect(stderr).toContain('old_tool is a Python module')
  expect(stderr).toMatch(/\[service\] up\n[^]*\[service\] down\n/)
})

test('a sandbox that does not exist is a wrong call', async () => {
  const { botyard } = await cliWith()
  const { status, stderr } = await botyard('run', 'Hello', '--bot', 'assistant', '--sandbox', 'cloud')
  expect(status).toBe(2)
  expect(stderr).toContain('There is no sandbox "cloud"')
})

test('the daemon serves Telegram, and when it is ended in a turn it tells the chat and exits', async () => {
  const telegram = await startTelegramServer()
  onTestFinished(() => telegram.close())
  const channel = `enabled = true\nbot_token = "${TOKEN}"\napi_url = "${telegram.url}"\nallowed_user_ids = [7]`
  const sandbox = `kind = "builtin"\n[channels.telegram]\n${channel}`
  const { start, server } = await cliWith(() => ({ hang: true }), { sandbox })
  const { child, done } = start('daemon')
  telegram.write(7, 'Think for ever')
  await expect.poll(() => server.requests.length, { timeout: 50_000 }).toBe(1)
  child.kill('SIGTERM')
  const { status, stderr } = await done
  expect(status).toBe(0)
  expect(stderr).toContain('Connected as @test_bot')
  expect(stderr).not.toContain(TOKEN)
  expect((await telegram.next()).text).toBe('Stopped')
})

test('a stray rejection is logged, and a timer neither holds the command nor cuts its output', async () => {
  const untidy = `exports.register = (mb) => {
    setInterval(() => {}, 1000)
    mb.on('turn.started', () => { Promise.reject(new Error('Stray')) })
    mb.addService({ start() {}, stop: () => void process.stdout.write('x'.repeat(900_000)) })
  }`
  const { botyard } = await cliWith(() => ({ text: 'Done' }), {
    sandbox: named('untidy'),
    files: { 'untidy.cjs': untidy },
  })
  const { status, stdout, stderr } = await botyard('console', '--once', 'Go')
  expect({ status, length: stdout.length }).toEqual({ status: 0, length: 'Done\n'.length + 900_000 })
  expect(stderr).toContain('Nothing handled a rejected promise: Error: Stray')
})
