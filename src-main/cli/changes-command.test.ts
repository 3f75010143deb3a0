import { Command } from 'commander'
import { expect, test, vi } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { absent, file, recordRun } from '../../e2e/support/review.ts'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import { addChangesCommands } from './changes-command.ts'

async function reviewed() {
  const folder = scratchFolder({ edit: 'old\n', gone: 'old\n' })
  const { changes } = await recordRun(folder, [file('edit', 'new\n'), absent('gone'), file('two\nlines')])
  async function runs(name, ...args) {
    const command = new Command('runs').exitOverride()
    addChangesCommands(command, async () => changes)
    const spies = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true))
    try {
      await command.parseAsync([name, 'ID', ...args], { from: 'user' })
      const [stdout, stderr] = spies.map((spy) => spy.mock.calls.map(([text]) => text).join(''))
      return { stdout, stderr, status: process.exitCode ?? 0 }
    } finally {
      vi.restoreAllMocks()
      process.exitCode = undefined
    }
  }
  return { folder, runs }
}

test.skipIf(lacksUnixFiles)('changes lists one change a line, and leaves out what was discarded', async () => {
  const { runs } = await reviewed()
  await runs('apply', 'edit')
  await runs('discard', 'gone')
  expect((await runs('changes')).stdout).toBe('modified  applied  edit\nadded     pending  two\\x0alines\n')
  expect(JSON.parse((await runs('changes', '--json')).stdout)).toEqual([
    { path: 'edit', change: 'modified' },
    { path: 'two\nlines', change: 'added' },
  ])
  expect(JSON.parse((await runs('changes', '--all', '--json')).stdout)[1]).toMatchObject({ state: 'discarded' })
})

test('diff prints the named changes', async () => {
  const { runs } = await reviewed()
  expect((await runs('diff', 'edit')).stdout).toBe(
    'diff --git a/edit b/edit\n--- a/edit\n+++ b/edit\n@@ -1,1 +1,1 @@\n-old\n+new\n',
  )
})

test.skipIf(lacksUnixFiles)('a skipped file is reported on standard error and fails the command', async () => {
  const { folder, runs } = await reviewed()
  writeFiles(folder, { edit: 'mine' })
  expect(await runs('apply')).toEqual({
    stdout: 'Applied 2 changes.\n',
    stderr: 'Skipped edit: It was changed in the folder after the run.\n',
    status: 1,
  })
  const undone = await runs('undo', '--json')
  expect([JSON.parse(undone.stdout), undone.status]).toEqual([{ done: ['gone', 'two\nlines'], skipped: [] }, 0])
})
