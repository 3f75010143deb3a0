import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { callOf, observationsOf, replies } from '../support/calls.ts'
import { cliWith, commands } from '../support/cli.ts'
import { answers, drawOrderForm } from '../support/drawn-form.ts'
import { contentOf, scratchFolder, writeFiles } from '../support/scratch.ts'
import { botOnFolder, edit, original } from './support/runs.ts'
import { smallDiskAt } from './support/small-disk.ts'

const SAYS_FULL = /disk.* is full\.\s+Free some space/
/** More than the last block of a log has room for. */
const LONG_TEXT = 'A long thought. '.repeat(1000)

function smallDisk(folder: string) {
  const disk = smallDiskAt(folder)
  onTestFinished(disk.unmount)
  return disk
}

describe.for(['docker', 'builtin'])('the workspace fills up during a run (%s)', (kind) => {
  async function runUntilFull(access: string, reply: object) {
    let hasFilled = false
    const bot = await botOnFolder(
      ({ turn }) => {
        if (turn === 0) return edit
        if (hasFilled) return { text: 'Done.' }
        hasFilled = true
        disk.fill()
        return reply
      },
      { kind },
    )
    const disk = smallDisk(bot.home)
    const run = await bot.startRun('--access', access).done
    expect(run.status, run.stderr).toBe(1)
    expect(run.stderr).toMatch(SAYS_FULL)
    // A start on the disk that is still full must not give the work up.
    expect(await bot.json('runs', 'list')).toHaveLength(1)
    disk.free()
    return { ...bot, runId: run.json().runId }
  }

  test('the run ends, and is resumed once there is room', async () => {
    const { json, runId, expectEditKept } = await runUntilFull('review', { text: LONG_TEXT, command: 'ls' })
    expect(await json('runs', 'outputs', runId)).toMatchObject([{ path: 'report.md' }])
    await expectEditKept((await json('runs', 'resume', runId)).runId)
  })

  test('work that finds no room at its end is saved at the next start', async () => {
    const { runId, expectEditKept } = await runUntilFull('review', { text: 'Done.' })
    await expectEditKept(runId)
  })
})

test('a run whose log could not be closed does not seem to go on for ever', async () => {
  const bot = await botOnFolder(() => (disk.fill(), { text: LONG_TEXT }))
  const disk = smallDisk(bot.home)
  const run = await bot.startRun('--access', 'read-only').done
  expect(run.status, run.stderr).toBe(1)
  expect(run.stderr).toMatch(SAYS_FULL)

  await bot.json('runs', 'list')
  disk.free()
  expect(await bot.json('runs', 'list')).toMatchObject([{ status: 'interrupted' }])
  await bot.expectNothingLeft()
})

test('a run does not begin on a full disk', async () => {
  const bot = await botOnFolder(replies(edit))
  const disk = smallDisk(bot.home)
  disk.fill()
  const run = await bot.startRun().done
  expect(run.status).toBe(1)
  expect(run.stderr).toMatch(SAYS_FULL)
  expect(bot.server.requests).toEqual([])

  disk.free()
  await bot.expectEditKept((await bot.startRun().done).json().runId)
})

test.for(['docker', 'builtin'])("an edit that does not fit leaves the user's file whole (%s)", async (kind) => {
  const growing = callOf('edit_file', { path: 'a.txt', old_text: 'one', new_text: LONG_TEXT })
  const bot = await botOnFolder(replies(growing), { kind })
  const disk = smallDisk(bot.folder)
  disk.fill(1)
  const run = await bot.startRun('--access', 'read-write').done
  disk.free()

  expect(observationsOf(bot.server), run.stderr).toEqual([expect.stringMatching(/no space left/i)])
  expect(contentOf(bot.folder)).toEqual(original)
})

describe('an apply', () => {
  const NAMES = Array.from({ length: 100 }, (_, index) => `big/${index}`)
  const [before, after] = ['old\n', 'new\n'.repeat(3000)]
  const all = (text: string) => ({ ...original, ...Object.fromEntries(NAMES.map((name) => [name, text])) })

  test.for([
    ['folder', 'apply'],
    ['folder', 'undo'],
    ['home', 'apply'],
    ['home', 'undo'],
  ])('that fills the %s leaves whole files, and %s completes once there is room', async ([place, next]) => {
    const bot = await botOnFolder(commands('for file in big/*; do yes new | head -3000 >$file; done'))
    writeFiles(bot.folder, all(before))
    const disk = smallDisk(bot[place])
    const { runId } = (await bot.startRun().done).json()
    disk.fill(place === 'folder' ? 60 : 1)
    const apply = await bot.botyard('runs', 'apply', runId)
    disk.free()

    expect(apply.status).toBe(1)
    expect(apply.stderr).toMatch(place === 'folder' ? /Skipped big\/\d+: The disk is full\./ : SAYS_FULL)
    const texts = NAMES.map((name) => readFileSync(join(bot.folder, name), 'utf8'))
    expect(new Set(texts)).toEqual(new Set([before, after]))
    await bot.json('runs', next, runId)
    expect(contentOf(bot.folder)).toEqual(all(next === 'apply' ? after : before))
  })
})

test('a secret that does not fit leaves the vault as it was', async () => {
  const { home, start, botyard } = await cliWith(commands(), { env: { BOTYARD_VAULT_PASSWORD: 'a long passphrase' } })
  const disk = smallDisk(home)
  const save = (name: string, value: string) => {
    const { child, done } = start('secrets', 'set', name)
    child.stdin.end(value)
    return done
  }
  await save('FIRST', 'kept')
  const stored = contentOf(home)
  disk.fill(1)
  expect(await save('SECOND', LONG_TEXT)).toMatchObject({ status: 1, stderr: expect.stringMatching(SAYS_FULL) })
  disk.free()

  expect(contentOf(home)).toEqual(stored)
  expect(await save('SECOND', LONG_TEXT)).toMatchObject({ status: 0 })
  expect((await botyard('secrets', 'list')).stdout).toMatch(/FIRST +secret +vault[^]*SECOND +secret +vault/)
})

test.for(['json', 'xlsx'])('an export as %s that does not fit leaves the earlier one', async (format) => {
  const { botyard } = await cliWith()
  const form = join(
    scratchFolder({ 'order.pdf': await drawOrderForm(answers, { pages: 6, isNumbered: true }) }),
    'order.pdf',
  )
  const earlier = { [`order.${format}`]: 'The export of last week' }
  const out = scratchFolder(earlier)
  const disk = smallDisk(out)
  disk.fill(1)
  const run = await botyard('forms', 'extract', form, '--format', format, '--out', out)
  disk.free()

  expect(run).toMatchObject({ status: 1, stderr: expect.stringMatching(SAYS_FULL) })
  expect(contentOf(out)).toEqual(earlier)
})
