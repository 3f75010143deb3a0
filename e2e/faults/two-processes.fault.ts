import { expect, test } from 'vitest'
import { commands } from '../support/cli.ts'
import { contentOf } from '../support/scratch.ts'
import { allOnEngine } from './support/engine.ts'
import { botOnFolder, edit, eventually, original } from './support/runs.ts'

test.for([
  ['Docker', {}],
  ['Docker, copying the folder', { sandbox: 'overlay = false' }],
  ['the built-in sandbox', { kind: 'builtin' }],
] as const)('in %s, starts that race to recover a killed run spare one that is going', async ([, options]) => {
  const bot = await botOnFolder(({ turn }) => (turn === 0 ? edit : { hang: true }), options)
  const { json, botyard, startRun, server } = bot
  const going = startRun()
  await eventually(() => expect(server.requests).toHaveLength(2))
  const ofTheGoingRun = await allOnEngine()
  const killed = startRun()
  await eventually(() => expect(server.requests).toHaveLength(4))
  killed.child.kill('SIGKILL')
  await killed.done

  await Promise.all([1, 2, 3].map(() => json('runs', 'list')))
  const runs = await json('runs', 'list')
  expect(runs).toMatchObject([{ status: 'interrupted' }, { status: 'running' }])
  expect(await json('runs', 'outputs', runs[0].id)).toMatchObject([{ path: 'report.md' }])
  expect(await allOnEngine()).toEqual(ofTheGoingRun)
  for (const action of ['apply', 'resume', 'delete']) {
    const refusal = { status: 2, stderr: expect.stringMatching(/still going.*\n.*stop it/i) }
    expect(await botyard('runs', action, runs[1].id)).toMatchObject(refusal)
  }

  going.child.kill('SIGINT')
  await going.done
  expect(await json('runs', 'changes', runs[1].id)).toEqual(await json('runs', 'changes', runs[0].id))
  await bot.expectEditKept(runs[0].id)
})

test('of two runs that change one file, the second to be applied leaves it alone and keeps its version', async () => {
  let waiting = 0
  const bot = await botOnFolder(async ({ turn }) => {
    if (turn > 0) return { text: 'Done.' }
    const mark = ++waiting
    await eventually(() => expect(waiting).toBe(2))
    return { command: `echo ${mark} >>a.txt; echo ${mark} >own-${mark}` }
  })
  const [first, second] = await Promise.all([1, 2].map(async () => (await bot.startRun().done).json().runId))
  await bot.json('runs', 'apply', first)
  const applied = contentOf(bot.folder)['a.txt']

  expect(await bot.botyard('runs', 'apply', second)).toMatchObject({
    status: 1,
    stderr: 'Skipped a.txt: It was changed in the folder after the run.\n',
  })
  expect(contentOf(bot.folder)).toEqual({ ...original, 'a.txt': applied, 'own-1': '1\n', 'own-2': '2\n' })
  expect((await bot.botyard('runs', 'diff', second, 'a.txt')).stdout).toContain(applied.includes('1') ? '+2' : '+1')
  await bot.expectNothingLeft()
})

test('secrets that several processes save at once are all kept, even in a vault that is new', async () => {
  const { start, json } = await botOnFolder(commands(), { env: { BOTYARD_VAULT_PASSWORD: 'a long passphrase' } })
  const names = ['A', 'B', 'C', 'D', 'E']
  const saving = names.map((name) => {
    const { child, done } = start('secrets', 'set', name)
    child.stdin.end('hidden')
    return done
  })
  expect(await Promise.all(saving)).toMatchObject(names.map((name) => ({ status: 0, stderr: `Saved ${name}.\n` })))
  const { secrets } = await json('secrets', 'list')
  expect(
    secrets
      .filter(({ source }) => source === 'vault')
      .map(({ name }) => name)
      .sort(),
  ).toEqual(names)
})
