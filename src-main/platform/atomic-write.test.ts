import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { contentOf, scratchFolder } from '../../e2e/support/scratch.ts'

// A limit on the size of files cuts a write short, as a disk that fills up does.
test.skipIf(process.platform === 'win32')('a write that is cut short fails, and leaves the old file', () => {
  const folder = scratchFolder({ kept: 'old' })
  const program = `
    const { writeFileAtomic } = await import(process.argv[1])
    await writeFileAtomic(process.argv[2], 'x'.repeat(100_000)).catch(({ code }) => console.log(code))`
  const node = [process.execPath, '--import=jiti/register', '--input-type=module', '--eval', program]
  const args = [join(import.meta.dirname, 'atomic-write.ts'), join(folder, 'kept')]
  const options = { encoding: 'utf8', env: { ...process.env, JITI_FS_CACHE: 'false' } } as const
  const { stdout, stderr } = spawnSync('sh', ['-c', 'ulimit -f 8 && exec "$@"', 'sh', ...node, ...args], options)
  expect(stdout, stderr).toBe('EFBIG\n')
  expect(contentOf(folder)).toEqual({ kept: 'old' })
})
