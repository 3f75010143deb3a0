import { execFile } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { testModels, withoutModels } from '../../../e2e/support/ocr-models.ts'
import { scratchFolder } from '../../../e2e/support/scratch.ts'

const sourceOf = (name) => `await require(${JSON.stringify(join(process.cwd(), 'node_modules/jiti'))})
  .createJiti(__filename, { fsCache: false }).import(${JSON.stringify(join(import.meta.dirname, name))})`

/** It spends nearly all of its time inside the runtime. */
const WORKER = `module.exports = async ({ file, runs }) => {
  const model = await (${sourceOf('runtime.ts')}).openModel(file)
  for (;;) {
    await model.run(new Float32Array(3 * 48 * 960), [1, 3, 48, 960])
    Atomics.add(runs, 0, 1)
  }
}`

const PROGRAM = `(async () => {
  const { ModelPool } = ${sourceOf('model-pool.ts')}
  async function atWork(pool, signal) {
    const runs = new Int32Array(new SharedArrayBuffer(4))
    const ended = pool.run({ file: process.argv[2], runs }, { signal }).catch(() => console.log('ended'))
    while (Atomics.load(runs, 0) === 0) await new Promise((done) => setTimeout(done, 20))
    return { ended }
  }
  const newPool = () => new ModelPool({ filename: __dirname + '/worker.cjs', minThreads: 0, maxThreads: 1 })
  const [pool, stop] = [newPool(), new AbortController()]
  const { ended } = await atWork(pool, stop.signal)
  stop.abort()
  await ended
  await atWork(pool)
  await pool.destroy()
  await atWork(newPool())
  process.exit(0)
})()`

test('a stop, a close and an exit during a model call do not crash, and the runtime keeps no telemetry', async () => {
  const [folder, home] = [scratchFolder({ 'worker.cjs': WORKER, 'main.cjs': PROGRAM }), scratchFolder()]
  const args = [join(folder, 'main.cjs'), (await testModels()).recogniser]
  const { ORT_DISABLE_TELEMETRY, ...env } = { ...process.env, ...withoutModels(home) }
  const { stdout } = await promisify(execFile)(process.execPath, args, { env })
  expect(stdout).toBe('ended\nended\n')
  expect(readdirSync(home)).toEqual([])
})
