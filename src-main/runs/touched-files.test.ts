import { statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import { findTouched } from './touched-files.ts'

const roomy = { entries: 100, milliseconds: Infinity, files: 100 }

test('finds what changed, and follows no link', async () => {
  const folder = scratchFolder({ 'edited.txt': 'old', 'kept.txt': 'old' })
  const since = statSync(join(folder, 'kept.txt')).ctimeMs + 1
  await setTimeout(30)
  writeFiles(folder, { 'edited.txt': 'newer', 'deep/new.txt': 'new', '.git/index': 'new' })
  symlinkSync(scratchFolder({ 'other.txt': 'new' }), join(folder, 'link'))

  expect(await findTouched(folder, since, roomy)).toEqual({
    files: [
      { path: 'deep/new.txt', size: 3 },
      { path: 'edited.txt', size: 5 },
    ],
    incomplete: false,
  })
})

test.for([{ entries: 2 }, { files: 2 }])('says when it stopped at the limit %o', async (limit) => {
  const { files, incomplete } = await findTouched(scratchFolder({ a: '', b: '', c: '' }), 0, { ...roomy, ...limit })
  expect([files.length, incomplete]).toEqual([2, true])
})
