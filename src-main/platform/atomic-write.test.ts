import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { contentOf, scratchFolder } from '../../e2e/support/scratch.ts'

// A limit on the size of files cuts a write short, as a disk that fills up does.
test.skipIf(process.platform === 'win32')('a write that is cut short fails, and leaves the old file', () => {
  const folder = scratchFolder({ kept: 'old' })
  const program = `
    import { createJiti } from 'jiti'
    process.on('SIGXFSZ', () => {})
    const { writeFileAtomic } = await createJiti(process.cwd(), { fsCache: false }).import(process.argv[1])
    await writeFileAtomic(process.argv[2], 'x'.repeat(100_000)).catch(({ code }) => console.log(code))`
  const node = [process.execPath, '--input-type=module', '--eval', program]
  const args = [join(import.meta.dirname, 'atomic-write.ts'), join(folder, 'kept')]
  const limited = ['-c', 'ulimit -f 8 && exec "$@"', 'sh', ...node, ...args]
  const { stdout, stderr } = spawnSync('sh', limited, { encoding: 'utf8' })
  expect(stdout, stderr).toBe('EFBIG\n')
  expect(contentOf(folder)).toEqual({ kept: 'old' })
})
