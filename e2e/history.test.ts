import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openEngine } from '../src-main/engine.ts'
import { cliWith } from './support/cli.ts'
import { scratchFolder } from './support/scratch.ts'

/** Each message is a command to run. */
const obedient = ({ messages }) => {
  const { role, text } = messages.at(-1)
  if (role !== 'user') return { text: `Said: ${text}` }
  return text === 'hang' ? { hang: true } : { command: text }
}

async function setUp(access = 'review') {
  const cli = await cliWith(obedient)
  const folder = scratchFolder({ 'old.txt': 'old\n' })
  const flags = ['--bot', 'writing', '--sandbox', 'builtin', '--folder', folder, '--access', access, '--json']
  const run = async (task, ...more) => (await cli.botyard('run', task, ...flags, ...more)).json().runId
  return { ...cli, folder, flags, run, runs: openEngine(cli.home).runs }
}

test('runs export prints the conversation, and runs delete guards changes that are not applied', async () => {
  const { botyard, run, home, folder } = await setUp()
  const first = await run('echo one > a.txt')
  const second = await run('echo two >> a.txt; cat a.txt', '--follows', first)

  const transcript = await botyard('runs', 'export', second)
  expect(transcript.stdout).toMatch(/^# Task\n\necho one.*# Follow-up.*```\none\ntwo\n```.*`a.txt`: added, pending\n$/s)
  const { version, runs } = (await botyard('runs', 'export', second, '--json')).json()
  expect([version, runs.map(({ id }) => id), runs[1].events.at(-1).outcome]).toEqual([1, [first, second], 'done'])

  expect(await botyard('runs', 'delete', second)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/lost.*--force/s),
  })
  expect(await botyard('runs', 'delete', first)).toMatchObject({ status: 0 })
  await botyard('runs', 'apply', second)
  expect(await botyard('runs', 'delete', second)).toMatchObject({ status: 2, stderr: expect.stringContaining('undo') })
  expect(await botyard('runs', 'delete', second, '--force')).toMatchObject({ status: 0 })
  expect(existsSync(join(home, 'runs', second))).toBe(false)
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('one\ntwo\n')
  for (const command of ['delete', 'export'])
    expect(await botyard('runs', command, second)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no run'),
    })
})

test('neither a run that is going nor the one that it follows can be deleted', async () => {
  const { run, start, flags, server, runs } = await setUp()
  const first = await run('echo one > a.txt')
  const going = start('run', 'hang', ...flags, '--follows', first)
  await expect.poll(() => server.requests.length, { timeout: 30_000 }).toBe(3)

  for (const { id } of await runs.history.summaries())
    await expect(runs.history.delete(id)).rejects.toMatchObject({ code: 'run-going' })
  expect(await runs.history.summaries()).toHaveLength(2)
  going.child.kill('SIGINT')
  await going.done
})

test('changes are carried past a follow-up that failed before its bot began', async () => {
  const { run, runs, home } = await setUp()
  const tool = join(home, 'broken.yaml')
  writeFileSync(
    tool,
    'name: broken\ntool_type: internal\ndescription: Broken\nusage_instructions_to_llm: None\ninstall_commands: ["false"]\n',
  )
  const first = await run('echo one > a.txt')
  const failed = await run('true', '--follows', first, '--tool', tool)
  expect(runs.state(failed)).toMatchObject({ status: 'failed', iterations: 0 })

  const third = await run('cat a.txt', '--follows', failed)

  expect(runs.state(third).result).toBe('Said: one\n')
  expect(await runs.results.changes(third)).toMatchObject([{ runId: third, path: 'a.txt', state: 'pending' }])
})

test('a conversation is undone from its last run back, and a pending file is revealed under its name', async () => {
  const { run, runs, folder } = await setUp()
  const first = await run('echo one > old.txt')
  const copy = await runs.results.pathToReveal({ runId: first, place: 'review', path: 'old.txt' })
  expect([copy.endsWith('/old.txt'), readFileSync(copy, 'utf8')]).toEqual([true, 'one\n'])
  await runs.results.reviewAll(first, 'apply')
  const second = await run('echo two >> old.txt', '--follows', first)
  await runs.results.reviewAll(second, 'apply')

  expect(await runs.results.reviewAll(second, 'undo')).toEqual({ done: ['old.txt', 'old.txt'], skipped: [] })
  expect(readFileSync(join(folder, 'old.txt'), 'utf8')).toBe('old\n')
  await runs.results.reviewAll(second, 'apply')
  expect(readFileSync(join(folder, 'old.txt'), 'utf8')).toBe('one\ntwo\n')
})

test('only a listed file is previewed, not through a link, and consent to a broad folder is not reused', async () => {
  const { run, runs, folder } = await setUp('read-write')
  const runId = await run('mkdir out; echo new > out/new.txt', '--allow-broad-folder')
  const preview = (path) => runs.results.preview({ runId, place: 'folder', path })

  expect(await preview('out/new.txt')).toMatchObject({ text: 'new\n' })
  await expect(preview('old.txt')).rejects.toMatchObject({ code: 'unknown-file' })
  rmSync(join(folder, 'out'), { recursive: true })
  symlinkSync(scratchFolder({ 'new.txt': 'other' }), join(folder, 'out'))
  await expect(preview('out/new.txt')).rejects.toMatchObject({ code: 'missing-file' })

  for (const request of [runs.requestToRepeat(runId), runs.requestToResume(runId)]) {
    expect(request.overrides).toMatchObject({ folder, access: 'read-write' })
    expect(request).not.toHaveProperty('allowBroadFolder')
  }
})
