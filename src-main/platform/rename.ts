// Windows refuses to rename or replace a file that is open, and a virus scanner opens each new one for a moment.
import * as fs from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { errorCode } from './files.ts'

const PAUSES_MS = [10, 30, 60, 100, 200, 400, 400, 800]

export function mayBeHeld(error: unknown): boolean {
  return process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(errorCode(error) ?? '')
}

export async function whenFree<Value>(attempt: () => Promise<Value>): Promise<Value> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt()
    } catch (error) {
      if (!mayBeHeld(error)) throw error
      await setTimeout(pause)
    }
  }
  return attempt().catch((error: unknown) => {
    const message = 'It is open in another program, or may not be changed. Close it there, and try again.'
    throw mayBeHeld(error) ? Object.assign(error as Error, { message, code: 'EBUSY' }) : error
  })
}

export const rename = (from: string, to: string) => whenFree(() => fs.promises.rename(from, to))

export function renameSync(from: string, to: string): void {
  for (const pause of PAUSES_MS) {
    try {
      return fs.renameSync(from, to)
    } catch (error) {
      if (!mayBeHeld(error)) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause)
    }
  }
  fs.renameSync(from, to)
}
