import { beforeAll, expect, test, vi } from 'vitest'
import { cliWith, commands } from '../e2e/support/cli.ts'
import { ensureBaseImage, leftovers } from '../e2e/support/docker.ts'
import { openDocker, started } from '../e2e/support/environments.ts'
import { scratchFolder } from '../e2e/support/scratch.ts'
import { report, timed } from './figures.ts'

const STUBBORN = 'trap "" TERM INT HUP; sleep 1000 & while :; do sleep 1; done'
const MISHAPS = [
  'exit',
  'set -e; false',
  'if then fi',
  'echo "unclosed',
  'cat <<END\nunclosed',
  'read line',
  'cat',
  'exec >/dev/null',
  'kill -9 $$',
  'head -c 100000 /dev/urandom',
  'sleep 1000 &',
  STUBBORN,
]

beforeAll(ensureBaseImage)

test('the next command after a mishap', async () => {
  const { run, outputOf } = await started(openDocker)
  const times = []
  for (const mishap of MISHAPS) {
    const both = async () => {
      await run(mishap, { timeoutSeconds: 0.2 })
      expect(await outputOf('echo next')).toBe('next\n')
    }
    times.push(await timed(both))
  }
  report({ name: 'The slowest mishap and the command after it', value: Math.max(...times), atMost: 2000 })
})

test('stopping', async () => {
  const { start, home } = await cliWith(commands(`echo begun-$((1+1)); ${STUBBORN}`))
  const { child, output, done } = start(
    'run',
    'Wait',
    '--bot',
    'reading',
    '--sandbox',
    'docker',
    '--folder',
    scratchFolder(),
  )
  await vi.waitFor(() => expect(output.stderr).toContain('begun-2'), 50_000)
  const value = await timed(() => child.kill('SIGINT') && done)
  expect(await leftovers(home)).toEqual([])
  report({ name: 'From Stop until the container is gone', value, atMost: 3000 })
})
