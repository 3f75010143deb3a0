import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { cliWith } from './support/cli.ts'
import { scratchFolder } from './support/scratch.ts'

const builtin = ['--sandbox', 'builtin', '--json']

test.each(['openai', 'anthropic', 'ollama', 'openai-compatible'])(
  'on %s, a run outlives a dead stream and an overflow, and no command runs twice',
  async (provider) => {
    const replies = [
      { command: 'echo first >> log.txt', cut: 'reset' },
      { command: 'echo first >> log.txt' },
      { refuse: 'overflow' },
      { text: 'The first line is written.' },
      { command: 'echo second >> log.txt' },
      { text: 'Done.' },
    ]
    const { botyard, server } = await cliWith(() => replies.shift())
    const folder = scratchFolder()
    const args = ['--bot', 'writing', '--folder', folder, '--model', `${provider}/scripted`, ...builtin]
    expect((await botyard('run', 'Write two lines', ...args)).json()).toMatchObject({ result: 'Done.' })
    expect(readFileSync(join(folder, 'log.txt'), 'utf8')).toBe('first\nsecond\n')
    expect(server.requests.at(-1).messages[0].text).toMatch(/^Write two lines.*The first line is written/s)
  },
)

test('a killed run is resumed from its log, with its changes and what is left of its limits', async () => {
  const replies = [
    { command: 'echo one >> log.txt' },
    { command: 'echo waiting; sleep 100' },
    { command: 'echo two >> log.txt' },
    { text: 'Done.' },
  ]
  const { botyard, start, server } = await cliWith(({ turn }) => replies[turn])
  const folder = scratchFolder()
  const first = start('run', 'Count', '--bot', 'writing', '--folder', folder, '--access', 'review', ...builtin)
  await vi.waitFor(() => expect(first.output.stderr).toMatch(/^waiting/m), 40_000)
  first.child.kill('SIGKILL')
  await first.done
  const [{ id, status }] = (await botyard('runs', 'list', '--json')).json()
  expect(status).toBe('interrupted')

  const { result, runId } = (await botyard('runs', 'resume', id, '--json')).json()
  expect(result).toBe('Done.')
  const texts = server.requests[2].messages.filter(({ role }) => role !== 'assistant').map(({ text }) => text)
  expect(texts.join('\n')).toMatch(/^Count\n\[No output]\n.*check before you repeat.*interrupted/s)
  expect((await botyard('runs', 'show', runId, '--json')).json()).toMatchObject({ iterations: 4 })
  await botyard('runs', 'apply', runId)
  expect(readFileSync(join(folder, 'log.txt'), 'utf8')).toBe('one\ntwo\n')

  const again = await Promise.all([id, runId].map((each) => botyard('runs', 'resume', each)))
  expect(again).toMatchObject([
    { status: 2, stderr: expect.stringContaining('carried on already') },
    { status: 2, stderr: expect.stringContaining('has finished') },
  ])
})

test('resuming gives no fresh budget', async () => {
  const replies = [{ command: 'true' }, { status: 400 }]
  const { botyard, server } = await cliWith(() => replies.shift() ?? { command: 'true' })
  const failed = await botyard('run', 'Go', '--bot', 'writing', '--max-iterations', '4', ...builtin)
  expect(failed.stderr).toContain(`botyard runs resume ${failed.json().runId}`)
  const resumed = await botyard('runs', 'resume', failed.json().runId, '--json')
  expect([resumed.json().error, server.requests.length]).toEqual(['Max iterations 4 reached', 4])
})

test('after a limit, a summary in the follow-up keeps the first task too', async () => {
  const replies = [{ command: 'true' }, { refuse: 'overflow' }, { text: 'Notes.' }, { text: 'Done.' }]
  const { botyard, server } = await cliWith(() => replies.shift())
  const { runId } = (
    await botyard('run', 'Sort the post', '--bot', 'writing', '--max-iterations', '1', ...builtin)
  ).json()
  await botyard('run', 'Go on', '--bot', 'writing', '--follows', runId, ...builtin)
  expect(server.requests[3].messages.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Sort the post.*Go on.*Notes/s),
  ])
})
