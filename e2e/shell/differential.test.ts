import { existsSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { describe, expect, test } from 'vitest'
import { quote } from '../../src-main/platform/escape.ts'
import { skipDocker } from '../support/docker.ts'
import { openBuiltin, openDocker, started } from '../support/environments.ts'
import { scratchFolder } from '../support/scratch.ts'
import { files, linesIn } from './cases.ts'

const { BOTYARD_SHELL_ROUNDS = 4, BOTYARD_SHELL_SEED = 16, BOTYARD_SHELL_CASES = '../shared/cases/shell' } = process.env
const outside = resolve(BOTYARD_SHELL_CASES)

/** So that times and modes are the same on both sides. */
const PREPARE = `cp -r . /var/tmp/clean && cd /var/tmp/clean && chmod -R u=rwX,go=rX . && find . -exec touch -d '2024-05-06 07:08:09' {} +`
const RESET = `cd / && mkdir -p /tmp/work && chmod -R u+rwX /tmp/work && rm -rf /tmp/work && cp -a /var/tmp/clean /tmp/work && cd /tmp/work`
/** Archives and databases may hold the same in other bytes, and mktemp draws its names. */
const CONTENT = `find /tmp/work -type f ! -name '*.gz' ! -name '*.zip' ! -name '*.db' ! -name '*.pyc' ! -name packed ! -name 'tmp.*' ! -name 'x.????' -exec md5sum {} + | sort`

const TOLD = /command not found|the owner keeps its rights|wasi does not support|has no attribute/

const unpadded = (text: string) => text.replace(/ +/g, ' ').replace(/^ /gm, '')

async function outcomesOf(open, folder: string, oldest: string, lines: string[]) {
  const { run } = await started(open, { folder, access: 'read-only', image: undefined })
  expect(await run(`mkdir -p /var/tmp && ${PREPARE} && touch -d '2020-01-02 03:04:05' ${oldest}`)).toMatchObject({
    exitCode: 0,
    output: '',
  })
  const outcomes = []
  for (const line of lines) {
    expect(await run(RESET)).toMatchObject({ exitCode: 0, output: '' })
    const { output, exitCode } = await run(`bash -c ${quote(line)} </dev/null 2>/var/tmp/errors`)
    const { output: errors } = await run('cat /var/tmp/errors')
    outcomes.push({ errors, seen: { output: unpadded(output), exitCode, content: (await run(CONTENT)).output } })
  }
  return outcomes
}

/** Resolves to the share of lines that agree. One that does not must say so. */
async function agreement(folder: string, oldest: string, lines: string[]): Promise<number> {
  const [real, ours] = await Promise.all(
    [openDocker, openBuiltin].map((open) => outcomesOf(open, folder, oldest, lines)),
  )
  const differing = lines.flatMap((line, index) =>
    JSON.stringify(ours[index].seen) === JSON.stringify(real[index].seen)
      ? []
      : { line, ours: ours[index], real: real[index] },
  )
  for (const { line, ours, real } of differing) {
    const isTold = /not supported in the built-in sandbox.*Use python3/.test(ours.seen.output) || TOLD.test(ours.errors)
    // Where both complain, the words and the status may differ.
    if (!isTold && !(ours.errors && real.errors)) expect.soft(ours, line).toEqual(real)
  }
  console.log(`${lines.length - differing.length} of ${lines.length} lines agree.`)
  return 1 - differing.length / lines.length
}

describe.skipIf(skipDocker)(
  "the built-in shell does what Docker's does, or says that it cannot",
  { timeout: 3_600_000 },
  () => {
    test.each(['commands.txt', 'syntax.txt'])('in lines drawn from %s', async (name) => {
      const lines = linesIn(name, Number(BOTYARD_SHELL_ROUNDS), Number(BOTYARD_SHELL_SEED))
      expect(await agreement(scratchFolder(files), 'left', lines)).toBeGreaterThan(0.85)
    })

    // These are not ours to publish.
    if (existsSync(outside))
      test('in ordinary lines that were written elsewhere', async () => {
        const lines = readFileSync(join(outside, 'lines.txt'), 'utf8').split('\n').filter(Boolean)
        expect(await agreement(join(outside, 'folder'), 'a.txt', lines)).toBeGreaterThan(0.9)
      })
  },
)
