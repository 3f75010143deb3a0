import { expect, test } from 'vitest'
import { callOf, observationsOf } from '../support/calls.ts'
import type { Script, ScriptedReply } from '../support/model-server.ts'
import { botOnFolder, edit } from './support/runs.ts'

const sandbox = 'memory_mb = 64\nprocesses = 32\ncpus = 0.5'
const NAMES_THE_LIMIT = /out of memory.*memory_mb under \[sandbox]/

/** Asks for a little more than the limits allow, which is harmless even where they do not hold. */
const probe = `
perl -e '$taken = "x" x (128 << 20)' 2>/dev/null; echo "memory: $?"
perl -e 'for (1..64) { $id = fork; defined $id or $refused = 1, last; $id or sleep(1), exit } 1 while wait > 0; print "processes: $refused"'`
const areEnforced = (observation: string) => /memory: 137\nprocesses: 1/.test(observation)

/** The model gives `replies` only once the probe has shown that this sandbox's limits hold. */
const afterProbing =
  (...replies: ScriptedReply[]): Script =>
  ({ turn, messages }) => {
    if (turn === 0) return { command: probe }
    if (!areEnforced(messages.find(({ role }) => role === 'tool').text)) throw new Error('The limits are not enforced.')
    return [edit, ...replies][turn - 1] ?? { text: 'Done.' }
  }

test.for([
  ['a command', 'head -c 256M /dev/zero | tail'],
  ['the shell', `taken=$(head -c 256M /dev/zero | tr '\\0' x)`],
])('when %s runs out of memory, the user and the model are told, and the run goes on', async ([, command]) => {
  const bot = await botOnFolder(afterProbing({ command }, { command: 'kill -9 $$' }, { command: 'cat a.txt' }), {
    sandbox,
  })
  const run = await bot.startRun().done

  expect(run.status, run.stderr).toBe(0)
  expect(run.stderr).toMatch(NAMES_THE_LIMIT)
  expect(observationsOf(bot.server).slice(2)).toEqual([
    expect.stringMatching(NAMES_THE_LIMIT),
    expect.not.stringContaining('memory'),
    'one\nmore\n',
  ])
  await bot.expectEditKept(run.json().runId)
})

test('a sandbox that has no memory left even for its shell ends the run, and the work is kept', async () => {
  // Files in shared memory stay when their process is killed.
  const command = 'head -c 256M /dev/zero >/dev/shm/taken'
  const bot = await botOnFolder(
    afterProbing(...Array(8).fill({ command: `${command}; head -c 256M /dev/zero | tail` })),
    { sandbox },
  )
  const run = await bot.startRun().done

  expect(run.status, run.stderr).toBe(1)
  expect(run.stderr).toMatch(/Error: .*\n.*memory_mb/)
  await bot.expectEditKept(run.json().runId)
})

test.for([
  ['that holds the shell', `perl -e 'fork while 1'`],
  ['in the background', `bomb() { bomb | bomb & }; bomb; while :; do :; done`],
])('a fork bomb %s is ended by its timeout, and the shell works again', async ([, command]) => {
  const script = afterProbing(callOf('shell', { command, timeout_seconds: 3 }), { command: 'cat a.txt' })
  const bot = await botOnFolder(script, { sandbox })
  const run = await bot.startRun().done

  expect(run.status, run.stderr).toBe(0)
  expect(run.stderr).toContain('Timed out')
  expect(observationsOf(bot.server).slice(2)).toEqual([expect.stringContaining('Timed out after 3'), 'one\nmore\n'])
  await bot.expectEditKept(run.json().runId)
})

test('a fork bomb that is still going when the run ends goes with the sandbox', async () => {
  const script = afterProbing({ command: `perl -e 'fork while 1' & read -t 2 <> <(:); echo /proc/[0-9]*` })
  const bot = await botOnFolder(script, { sandbox })
  const run = await bot.startRun().done

  expect(run.status, run.stderr).toBe(0)
  expect(observationsOf(bot.server)[2].split(' ').length).toBeGreaterThan(25)
  await bot.expectEditKept(run.json().runId)
})
