// The app's entry. Compiled code is kept between starts, which must be turned on before that code loads.
import nodeModule from 'node:module'
import { join } from 'node:path'
import envPaths from 'env-paths'

/** The app ends in a way that would not write the cache. */
const SAVE_AFTER_MS = 150

/** Electron's Node has these, and the Node 20 that the types describe does not. */
const cache = nodeModule as unknown as { enableCompileCache(folder: string): unknown; flushCompileCache(): void }

cache.enableCompileCache(join(envPaths('botyard', { suffix: '' }).cache, 'compiled'))
await import('./main.ts')
setTimeout(() => cache.flushCompileCache(), SAVE_AFTER_MS)
