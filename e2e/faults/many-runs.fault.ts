import { execFile } from 'node:child_process'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { build } from 'vite'
import { beforeAll, expect, test } from 'vitest'
import { packagePath } from '../../src-main/platform/package-path.ts'
import { cliWith } from '../support/cli.ts'
import { leftovers } from '../support/docker.ts'
import type { ScriptedReply } from '../support/model-server.ts'
import { delegate, repliesTo } from '../support/replies.ts'
import { contentOf, scratchFolder } from '../support/scratch.ts'
import { variablesFor } from '../support/test-workspace.ts'

const WARM_UP = 30
const LEAKED_RUNS = 20
/** The HTTP pool keeps an idle client, with four listeners, for each call that ever overlapped another. */
const POOL_LISTENERS = 2 * 4
/** The history keeps a summary of each run. One that is kept whole takes over five times this. */
const MAX_BYTES_PER_RUN = 2000
/** Compiled code comes and goes in the heap, and would hide a small leak. */
const STEADY_HEAP = [
  '--expose-gc',
  '--no-opt',
  '--no-sparkplug',
  '--no-flush-bytecode',
  '--no-lazy-feedback-allocation',
]

const read: ScriptedReply = { command: 'cat a.txt; seq 5000' }
const script = repliesTo({
  Read: [read, { text: 'Read.' }],
  Edit: [read, { command: 'echo new >new.txt; echo report >/outputs/report.md' }, { text: 'Edited.' }],
  Delegate: [delegate('Read'), { text: 'Delegated.' }],
  Fail: [read, { status: 400, error: 'No.' }],
  'Stop in a command': [read, { command: 'sleep 1000' }],
  'Stop in a reply': [read, { text: 'Hmm, let me think about that for a good while longer', hang: 'mid-stream' }],
})

let program: string

beforeAll(async () => {
  // Inside the package, where the engine finds its dependencies and resources.
  const outDir = mkdtempSync(packagePath('out', 'many-runs-'))
  const ssr = join(import.meta.dirname, 'support/many-runs.ts')
  await build({ configFile: false, logLevel: 'error', build: { ssr, outDir, target: 'node20' } })
  program = join(outDir, 'many-runs.js')
  return () => rmSync(outDir, { recursive: true })
})

test.each([
  { runs: 200, way: 'engine' },
  { runs: 100, way: 'library' },
])(
  '$runs runs through the $way leave no memory, handle or listener behind',
  { timeout: 900_000 },
  async ({ runs, way }) => {
    const { home, server } = await cliWith(script, { sandbox: 'kind = "docker"' })
    const folder = scratchFolder({ 'a.txt': 'one\n' })
    const args = [...STEADY_HEAP, program, way, folder, ...[WARM_UP, runs, LEAKED_RUNS].map(String)]
    const env = { ...process.env, ...server.env, ...variablesFor(home) }
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { env, timeout: 890_000 })
    const { warm, after, leaking } = JSON.parse(stdout)

    const tenth = runs / 10
    expect(after.endings).toEqual({
      'Read: Read.': 5 * tenth,
      'Edit: Edited.': tenth,
      'Delegate: Delegated.': tenth,
      'Fail: openai turned the request down. It said: No.': tenth,
      'Stop in a command: Stopped': tenth,
      'Stop in a reply: Stopped': tenth,
    })
    expect(stderr).toBe('')
    expect((after.bytes - warm.bytes) / runs).toBeLessThan(MAX_BYTES_PER_RUN)
    for (const count of ['descriptors', 'threads', 'resources', 'listeners', 'subscribers']) {
      expect(after[count], count).toBeLessThanOrEqual(warm[count] + (count === 'listeners' ? POOL_LISTENERS : 0))
    }
    expect(await leftovers(home)).toEqual([])
    expect(readdirSync(join(home, 'active'))).toEqual([])
    expect(contentOf(folder)).toEqual({ 'a.txt': 'one\n' })

    // The last runs leak on purpose, to show that the measures would tell.
    expect((leaking.bytes - after.bytes) / LEAKED_RUNS).toBeGreaterThan(5 * MAX_BYTES_PER_RUN)
    for (const count of ['descriptors', 'resources', 'listeners']) {
      expect(leaking[count] - after[count], count).toBeGreaterThanOrEqual(LEAKED_RUNS)
    }
  },
)
