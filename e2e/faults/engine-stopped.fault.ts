import { expect, onTestFinished, test } from 'vitest'
import { controlEngine } from './support/engine.ts'
import { botOnFolder, edit, eventually } from './support/runs.ts'

test.for(['during a command', 'between commands'])('Docker stops %s, and the run is resumed later', async (when) => {
  let stopping
  const stop = () => (stopping ??= controlEngine('stop'))
  const bot = await botOnFolder(async ({ turn }) => {
    if (turn === 0) return edit
    if (turn > 1) return { text: 'Done.' }
    if (when === 'between commands') await stop()
    return { command: 'echo waiting; sleep 1000' }
  })
  onTestFinished(async () => {
    await stopping
    await controlEngine('start')
  })
  const { output, done } = bot.startRun()
  await eventually(() => expect(stopping ?? /^waiting/m.exec(output.stderr)).toBeTruthy())
  await stop()

  const run = await done
  const { runId } = run.json()
  expect(run.status, run.stderr).toBe(1)
  expect(run.stderr).toMatch(/Error: Docker stopped answering\.\nStart Docker/)
  expect(run.stderr).toContain('The sandbox is kept')
  expect((await bot.botyard('runs', 'changes', runId)).stderr).toContain('They have not been saved. Start Docker')

  await controlEngine('start')
  expect(await bot.json('runs', 'outputs', runId)).toMatchObject([{ path: 'report.md' }])
  await bot.expectNothingLeft()
  const resumed = await bot.json('runs', 'resume', runId)
  expect(resumed.result).toBe('Done.')
  await bot.expectEditKept(resumed.runId)
})
