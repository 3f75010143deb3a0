import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { cliWith } from '../../e2e/support/cli.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { requestFrom } from '../contract/run-request.ts'
import { openEngine } from '../engine.ts'

// Wine cannot call a model over HTTP.
test.skipIf(process.platform === 'win32')('an edit in the first moment of a run is kept, on any disk', async () => {
  const folder = scratchFolder({ 'a.txt': 'old\n' })
  const file = join(folder, 'a.txt')
  const { home, server } = await cliWith(({ turn }) => {
    if (turn > 0) return { text: 'Done.' }
    writeFileSync(file, 'own\n')
    return { command: 'echo bot > a.txt' }
  })
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value)
  const engine = openEngine(home)
  onTestFinished(() => engine.close())
  const run = async (request) =>
    (await engine.runs.start(requestFrom({ bot: 'writing', sandbox: 'builtin', task: 'Write', ...request }))).finished

  // On a disk with coarse times, all must happen within one tick, so the code is loaded first.
  if (statSync(file).ctimeMs % 1000 === 0) {
    await run({})
    await setTimeout(2050 - (Date.now() % 2000))
  }
  writeFileSync(file, 'old\n')
  await setTimeout(25)
  await run({ folder })
  expect(server.requests.at(-1).turn).toBe(1)
  expect(readFileSync(file, 'utf8')).toBe('own\n')
})
