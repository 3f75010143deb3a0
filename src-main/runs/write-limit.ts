import type { Environment } from '../agent/environment.ts'
import { BotyardError } from '../contract/errors.ts'

export const MEGABYTE = 2 ** 20
const LEAST_PAUSE_MS = 1000
/** Measuring takes no more than a tenth of the time. */
const PAUSE_PER_MEASURE = 9

export function overWriteLimit(megabytes: number): BotyardError {
  const message = `The bot wrote more than the limit of ${megabytes.toLocaleString('en-US')} MB, and was stopped.`
  const hint = 'If the task needs more, raise the limit in Settings under Sandbox, or as max_write_mb in config.toml.'
  return new BotyardError('write-limit', message, hint)
}

/** Tells `onWritten` now and then how many bytes the bot has written. Returns the way to stop. */
export function watchWriting(environment: Environment, onWritten: (bytes: number) => void): () => void {
  let isWatching = true
  const measure = async () => {
    const start = performance.now()
    // A sandbox that cannot be asked fails its next command.
    const bytes = await environment.written?.().catch(() => undefined)
    if (!isWatching) return
    if (bytes !== undefined) onWritten(bytes)
    timer = later(PAUSE_PER_MEASURE * (performance.now() - start))
  }
  const later = (pause = 0) => setTimeout(() => void measure(), Math.max(LEAST_PAUSE_MS, pause)).unref()
  let timer = later()
  return () => {
    isWatching = false
    clearTimeout(timer)
  }
}
