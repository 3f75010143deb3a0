import fc from 'fast-check'
import { beforeAll, describe, expect, test } from 'vitest'
import { disk } from '../../e2e/support/disk.ts'
import { ensureBaseImage, skipDocker } from '../../e2e/support/docker.ts'
import { openBuiltin, openDocker } from '../../e2e/support/environments.ts'
import { contentsOf, reviewed, scripts, withDates } from '../../e2e/support/random-commands.ts'
import { reviewChild } from '../../e2e/support/review-child.ts'
import { treeOf } from '../../e2e/support/review.ts'

const inChild = reviewChild()
const SEED = Number(process.env.BOTYARD_TEST_SEED ?? 13)
/** What is right is what bash does on a disk that tells case apart. */
const lacksJudge = disk.ignoresCase && !process.env.BOTYARD_TEST_OTHER_DISK
const openCopy = (spec, workspace) => openDocker({ ...spec, overlay: false }, workspace)

for (const [name, open, numRuns] of [
  ['the built-in sandbox', openBuiltin, 20],
  ['Docker', openDocker, 12],
  ['Docker, copying the folder', openCopy, 5],
]) {
  describe.skipIf(lacksJudge || (open !== openBuiltin && skipDocker))(`random commands in ${name}`, () => {
    if (open !== openBuiltin) beforeAll(ensureBaseImage)

    test('apply gives what bash does, undo gives the original, and no choice or kill loses a file', async () => {
      const choices = fc.array(fc.tuple(fc.constantFrom('apply', 'apply', 'discard', 'undo'), fc.nat()), {
        maxLength: 6,
      })
      const property = fc.asyncProperty(scripts, choices, fc.nat(7), async (script, choices, killAt) => {
        const { folder, copy, original, kept, store, skipped, changes } = await reviewed(open, script)
        const expectNoLoss = () => expect([...contentsOf(treeOf(folder))]).toEqual(expect.arrayContaining(kept))
        const paths = (await changes.list()).map(({ path }) => path)
        expect(skipped).toEqual([])
        expect(withDates(folder)).toEqual(original)

        expect((await changes.apply()).skipped).toEqual([])
        expect(treeOf(folder)).toEqual(treeOf(copy))
        const oldFiles = (tree) => tree.filter(({ kind, date }) => kind === 'file' && date < Date.UTC(2020))
        expect(withDates(folder)).toEqual(expect.arrayContaining(oldFiles(withDates(copy))))
        expect((await changes.undo()).skipped).toEqual([])
        expect(withDates(folder)).toEqual(original)

        await inChild(store, 'apply', 1 + killAt)
        expectNoLoss()
        expect((await changes.undo()).skipped).toEqual([])
        expect(withDates(folder)).toEqual(original)

        for (const [action, pick] of paths.length > 0 ? choices : []) {
          await changes[action]([paths[pick % paths.length]])
          expectNoLoss()
        }
        await changes.apply()
        expectNoLoss()
        expect((await changes.undo()).skipped).toEqual([])
        expect(treeOf(folder)).toEqual(original.map(({ date, ...node }) => node))
      })
      await fc.assert(property, { seed: SEED, numRuns, endOnFailure: true })
    }, 600_000)
  })
}
