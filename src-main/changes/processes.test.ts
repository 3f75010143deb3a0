import { execFileSync } from 'node:child_process'
import { chmodSync, chownSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { lacksShell, lacksUnixFiles } from '../../e2e/support/disk.ts'
import { reviewChild } from '../../e2e/support/review-child.ts'
import { absent, botLeaves, directory, file, pathsIn, recordRun, textOf, treeOf } from '../../e2e/support/review.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'

const USER = 1000
const isRoot = process.getuid?.() === 0 && !lacksUnixFiles
/** Never as root, which would hide faults with permissions. */
const inChild = reviewChild(isRoot ? USER : undefined)

async function recordForUser(folder, entries) {
  const giveAway = (path) => isRoot && execFileSync('chown', ['-hR', `${USER}:${USER}`, path])
  giveAway(folder)
  const run = await recordRun(folder, entries)
  // Or the first apply in this process would make the journal root's.
  writeFileSync(join(run.store, 'journal.jsonl'), '')
  giveAway(run.store)
  return run
}

describe.skipIf(lacksShell)('a process that is killed after any of its writes', () => {
  async function mixedRun() {
    const folder = scratchFolder({ edited: 'old', 'gone/a': 'a', 'was-folder/b': 'b', 'was-file': 'c' })
    const { tree, entries } = await botLeaves(
      folder,
      `echo new > edited; rm -r gone was-folder was-file; ${lacksUnixFiles ? 'cp' : 'ln -s'} edited was-folder
       mkdir was-file locked; echo d > locked/d; chmod 555 locked`,
    )
    return { folder, original: treeOf(folder), wanted: tree, ...(await recordForUser(folder, entries)) }
  }

  test.each([
    ['apply', 'apply'],
    ['apply', 'undo'],
    ['undo', 'undo'],
  ])('during %s leaves whole files, and %s then completes', async (interrupted, next) => {
    const { folder, original, wanted, store, changes } = await mixedRun()
    const wholeFiles = [...original, ...wanted].filter(({ kind }) => kind === 'file')
    let killAt = 1
    for (; ; killAt++) {
      await changes[interrupted === 'apply' ? 'undo' : 'apply']()
      if ((await inChild(store, interrupted, killAt)) !== 'killed') break
      for (const node of treeOf(folder)) {
        if (node.kind === 'file' && !node.path.includes('.botyard-')) expect(wholeFiles).toContainEqual(node)
      }

      expect((await changes[next]()).skipped).toEqual([])
      expect(treeOf(folder), `killed at write ${killAt}`).toEqual(next === 'apply' ? wanted : original)
      const states = new Set((await changes.list()).map(({ state }) => state))
      expect([...states]).toEqual([next === 'apply' ? 'applied' : 'pending'])
    }
    expect(killAt).toBeGreaterThan(12)
    await changes.undo()
  })
})

test('two processes that apply at once share the work, and neither finds a conflict', async () => {
  const folder = scratchFolder()
  const paths = Array.from({ length: 300 }, (_, index) => `new/${index}`).sort()
  const { store } = await recordForUser(
    folder,
    paths.map((path) => file(path, path)),
  )
  const reports = await Promise.all([inChild(store, 'apply'), inChild(store, 'apply')])
  expect(reports.flatMap(({ skipped }) => skipped)).toEqual([])
  expect(reports.flatMap(({ done }) => done)).toEqual(paths)
  expect(pathsIn(folder)).toEqual(['new', ...paths])
})

describe.skipIf(lacksUnixFiles)('without the powers of root', () => {
  test('read-only files, and read-only folders that the bot made or removed, apply and undo', async () => {
    const folder = scratchFolder({ 'cache/module/a': 'a', frozen: 'old' })
    for (const path of ['cache/module', 'cache', 'frozen']) chmodSync(join(folder, path), 0o555)
    const original = treeOf(folder)
    const made = [directory('made', 0o555), directory('made/deep', 0o500), file('made/deep/b', 'b', 0o444)]
    const { store } = await recordForUser(folder, [absent('cache'), file('frozen', 'new', 0o444), ...made])

    expect((await inChild(store, 'apply')).skipped).toEqual([])
    expect(treeOf(folder).map(({ path, mode }) => [path, mode])).toEqual([
      ['frozen', 0o444],
      ...made.map(({ path, mode }) => [path, mode]),
    ])
    expect((await inChild(store, 'undo')).skipped).toEqual([])
    expect(treeOf(folder)).toEqual(original)
    execFileSync('chmod', ['-R', 'u+w', folder])
  })

  test('a folder that the user keeps read-only is left alone, and the rest is applied', async () => {
    const folder = scratchFolder({ 'kept/a': 'old' })
    const { store } = await recordForUser(folder, [file('kept/a', 'new'), file('kept/x/y/b'), file('other')])
    chmodSync(join(folder, 'kept'), 0o555)
    const reason = expect.stringContaining('permission')
    expect(await inChild(store, 'apply')).toEqual({
      done: ['other'],
      skipped: [
        { path: 'kept/a', reason },
        { path: 'kept/x/y/b', reason },
      ],
    })
    chmodSync(join(folder, 'kept'), 0o755)
    expect((await inChild(store, 'apply')).done).toEqual(['kept/a', 'kept/x/y/b'])
  })

  test.runIf(isRoot)("another user's file is not taken over", async () => {
    const folder = scratchFolder({ theirs: 'old' })
    const { store } = await recordForUser(folder, [file('theirs', 'new')])
    chownSync(join(folder, 'theirs'), 1234, 1234)
    expect((await inChild(store, 'apply')).skipped[0].reason).toContain('another user')
    expect([pathsIn(folder), textOf(folder, 'theirs')]).toEqual([['theirs'], 'old'])
    expect(statSync(join(folder, 'theirs')).uid).toBe(1234)
  })
})
