import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { build } from 'vite'
import { beforeAll } from 'vitest'

/** Gives the way to apply or undo in a process of its own, which is killed after its `killAt`th write to the folder. */
export function reviewChild(userId = undefined) {
  let outDir
  beforeAll(async () => {
    outDir = mkdtempSync(join(tmpdir(), 'botyard-test-'))
    await build({
      configFile: false,
      logLevel: 'error',
      ssr: { noExternal: true },
      build: {
        ssr: join(import.meta.dirname, 'review-process.ts'),
        outDir,
        rollupOptions: { output: { entryFileNames: 'review.mjs', chunkFileNames: '[name].mjs' } },
      },
    })
    // One of the bundled packages is CommonJS and reads this name.
    writeFileSync(join(outDir, 'globals.cjs'), 'globalThis.__filename = __filename')
    return () => rmSync(outDir, { recursive: true })
  })

  return async (store, action, killAt = 0) => {
    const args = ['-r', join(outDir, 'globals.cjs'), join(outDir, 'review.mjs'), store, action, killAt, userId ?? '']
    try {
      return JSON.parse((await promisify(execFile)(process.execPath, args.map(String))).stdout)
    } catch (error) {
      if (error.signal === 'SIGKILL') return 'killed'
      throw error
    }
  }
}
