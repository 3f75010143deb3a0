import { symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { directory, file, link, pathsIn, streamOf, textOf, treeOf } from '../../e2e/support/review.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { listOutputs, saveOutputs } from './outputs.ts'

test.skipIf(lacksUnixFiles)('keeps files and hard links as plain files that the user can open', async () => {
  const destination = join(scratchFolder(), 'outputs')
  expect(await listOutputs(destination)).toEqual([])
  const hardlink = { path: 'copy', kind: 'hardlink', mode: 0, target: 'd/a b' }
  const entries = [directory('d', 0), file('d/a b', 'report', 0o6777), hardlink]
  expect(await saveOutputs(destination, streamOf(entries))).toEqual({ count: 2, skipped: [] })
  expect(await listOutputs(destination)).toEqual([
    { path: 'copy', size: 6 },
    { path: 'd/a b', size: 6 },
  ])
  const files = treeOf(destination).filter(({ kind }) => kind === 'file')
  expect(files.map(({ mode }) => mode)).toEqual([0o600, 0o755])
})

test.skipIf(lacksUnixFiles)('makes no link, follows none and writes nothing outside', async () => {
  const outside = scratchFolder({ secret: 'secret' })
  const destination = scratchFolder()
  symlinkSync(outside, join(destination, 'there'))
  const hardlink = { path: 'hard', kind: 'hardlink', mode: 0o644, target: 'there/secret' }
  const entries = [link('soft', outside), hardlink, file('../up'), file(join(outside, 'a')), file('there/b')]
  const { count, skipped } = await saveOutputs(destination, streamOf(entries))
  expect([count, skipped.length]).toEqual([0, 5])
  expect([pathsIn(outside), pathsIn(dirname(destination))]).toEqual([['secret'], ['project', 'project/there']])
  expect(await listOutputs(destination)).toEqual([])
})

test('half a file is never listed, and saving again completes it', async () => {
  const destination = scratchFolder()
  async function* cutOff() {
    yield Buffer.from('ha')
    throw new Error('The engine went away')
  }
  const entries = [file('a', 'a'), { ...file('b'), content: Readable.from(cutOff()) }]
  await expect(saveOutputs(destination, streamOf(entries))).rejects.toThrow('went away')
  expect(await listOutputs(destination)).toEqual([{ path: 'a', size: 1 }])

  await saveOutputs(destination, streamOf([file('a', 'a'), file('b', 'half')]))
  expect([pathsIn(destination), textOf(destination, 'b')]).toEqual([['a', 'b'], 'half'])
})
