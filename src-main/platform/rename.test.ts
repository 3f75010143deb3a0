import { closeSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../e2e/support/scratch.ts'
import { writeFileAtomic } from './atomic-write.ts'

test('a file that is held for a moment is replaced, and one that stays held is said to be open', async () => {
  const file = join(scratchFolder({ 'a.xlsx': 'old' }), 'a.xlsx')
  const held = openSync(file, 'r')
  if (process.platform === 'win32')
    await expect(writeFileAtomic(file, 'lost')).rejects.toThrow('open in another program')
  setTimeout(() => closeSync(held), 300)
  await writeFileAtomic(file, 'new')
  expect(readFileSync(file, 'utf8')).toBe('new')
})
