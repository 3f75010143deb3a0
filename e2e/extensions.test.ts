import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { cliWith } from './support/cli.ts'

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
