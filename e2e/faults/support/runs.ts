import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, vi } from 'vitest'
import { cliWith } from '../../support/cli.ts'
import type { Script } from '../../support/model-server.ts'
import { contentOf, scratchFolder } from '../../support/scratch.ts'
import { allOnEngine } from './engine.ts'
import { brokenFilesIn } from './stored-files.ts'

export const original = { 'a.txt': 'one\n', 'gone.txt': 'two\n', 'd/inner.txt': 'three\n' }
export const edit = { command: 'echo more >>a.txt; rm gone.txt; echo new >d/new.txt; echo report >/outputs/report.md' }
const edited = { 'a.txt': 'one\nmore\n', 'd/inner.txt': 'three\n', 'd/new.txt': 'new\n' }

export const eventually = (check: () => unknown) => vi.waitFor(check, 120_000)

/** A workspace, a folder that holds `original`, and a bot to set to work on it. */
export async function botOnFolder(script: Script, { kind = 'docker', sandbox = '', ...options } = {}) {
  const cli = await cliWith(script, { sandbox: `kind = "${kind}"\n${sandbox}`, ...options })
  const folder = scratchFolder(original)
  const onEngineBefore = await allOnEngine()
  const json = async (...args: string[]) => {
    const done = await cli.botyard(...args, '--json')
    expect(done.status, done.stderr).toBe(0)
    return done.json()
  }
  const startRun = (...flags: string[]) =>
    cli.start('run', 'Edit', '--bot', 'writing', '--folder', folder, '--access', 'review', '--json', ...flags)

  async function expectNothingLeft() {
    expect((await allOnEngine()).filter((name) => !onEngineBefore.includes(name))).toEqual([])
    expect(readdirSync(join(cli.home, 'active'))).toEqual([])
    expect(brokenFilesIn(cli.home)).toEqual([])
  }

  /** What `edit` did has not reached the folder, and can still be applied. */
  async function expectEditKept(runId: string) {
    expect(contentOf(folder)).toEqual(original)
    expect(await json('runs', 'apply', runId)).toMatchObject({ skipped: [] })
    expect(contentOf(folder)).toEqual(edited)
    await expectNothingLeft()
  }
  return { ...cli, folder, json, startRun, expectNothingLeft, expectEditKept }
}
