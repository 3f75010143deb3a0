import { spawnSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { openBuiltin, started } from '../../../../e2e/support/environments.ts'
import { scratchFolder } from '../../../../e2e/support/scratch.ts'

const hasGnuGrep = /GNU grep\)/.test(spawnSync('grep', ['--version']).stdout?.toString() ?? '')

test.skipIf(!hasGnuGrep)('a file too large to read whole is searched as GNU grep would', async () => {
  const trouble = 'WARN pool (9+1) a|b\nERROR café [db] 504\r\nnext\nerror: $5 *\nERRORS 12\n'
  const filler = `INFO ${'é'.repeat(500)}\n`.repeat(17_000)
  const folder = scratchFolder({ log: `${trouble}${filler}${trouble}${filler}ERROR last` })
  const { run } = await started(openBuiltin, { folder, access: 'read-only' })
  const commands = [
    'wc -l log; wc -c log',
    'grep -n ERROR log; grep -ciw error log; grep -vc INFO log',
    "grep -n -B2 -A 1 -e café -e '^next' log | cut -d ' ' -f 1",
    'grep -n -m1 -C2 -i error log',
    String.raw`grep '(9+1) a|b' log; grep 'x\|\(R\)\{2\}ORS' log; grep '$5 \*$' log`,
    String.raw`grep -oE '\<[[:digit:]]{2,}|[][]' log; grep -F '[db]' log; grep -oP '(?<=ERRORS )\d+' log`,
    'grep -q nothing log',
  ]
  for (const command of commands) {
    const real = spawnSync('bash', ['-c', command], { cwd: folder, encoding: 'utf8' })
    expect.soft(await run(command), command).toMatchObject({ output: real.stdout, exitCode: real.status })
  }
  expect(await run('grep INFO log')).toMatchObject({ exitCode: 2, output: expect.stringContaining('with -m') })
})
