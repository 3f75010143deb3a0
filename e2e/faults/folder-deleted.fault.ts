import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { contentOf } from '../support/scratch.ts'
import { botOnFolder, edit } from './support/runs.ts'

describe.for([
  ['Docker', {}],
  ['Docker, copying the folder', { sandbox: 'overlay = false' }],
  ['the built-in sandbox', { kind: 'builtin' }],
] as const)('a folder that is deleted during a run in %s', ([, options]) => {
  async function runAndDelete(access: string, nextReply: object) {
    const bot = await botOnFolder(({ turn }) => {
      if (turn === 1) rmSync(bot.folder, { recursive: true })
      return [edit, nextReply][turn] ?? { text: 'Done.' }
    }, options)
    const run = await bot.startRun('--access', access).done
    const { runId } = run.json()

    expect(run.status, run.stderr).toBe(1)
    expect(run.stderr).toContain(`Error: The folder ${bot.folder} is no longer there.\nPut it back`)
    expect(bot.server.requests).toHaveLength(2)
    expect(existsSync(bot.folder)).toBe(false)
    expect(await bot.json('runs', 'outputs', runId)).toMatchObject([{ path: 'report.md' }])
    await bot.expectNothingLeft()
    return { ...bot, runId }
  }

  test('ends it, and what the bot wrote is kept', async () => {
    const { botyard, json, folder, runId } = await runAndDelete('review', { command: 'ls' })
    expect(await botyard('runs', 'apply', runId)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('The changes are still stored.'),
    })
    mkdirSync(folder)
    await json('runs', 'apply', runId, 'd')
    expect(contentOf(folder)).toEqual({ 'd/new.txt': 'new\n' })
    expect((await botyard('runs', 'diff', runId, 'a.txt')).stdout).toContain('+one\n+more\n')
  })

  test('is not reported as done when the bot wrote to it directly', async () => {
    await runAndDelete('read-write', { text: 'Done.' })
  })
})
