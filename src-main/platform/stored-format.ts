import { readFileSync, writeFileSync } from 'node:fs'
import type { z } from 'zod'
import { InputError, orUndefined, toProblem } from '../contract/errors.ts'
import { VERSIONS, type Format } from '../contract/format-versions.ts'
import { renameSync } from './rename.ts'
import { errorCode } from './files.ts'

export const NEWER_FORMAT = 'newer-format'
export const isNewerFormat = (error: unknown) => toProblem(error).code === NEWER_FORMAT

/** For a `catch` that lets every other failure pass. */
export function rethrowNewer(error: unknown): undefined {
  if (isNewerFormat(error)) throw error
}

/** Call it before any other check, since a newer format may have any shape. No version means 1. */
export function refuseNewer<Data>(format: Format, data: Data, subject: string, key = 'version'): Data {
  if (!(Number((Object(data) as Record<string, unknown>)[key]) > VERSIONS[format])) return data
  const hint = 'Update Botyard to open it. It has been left as it is.'
  throw new InputError(NEWER_FORMAT, `${subject} was saved by a newer Botyard.`, hint)
}

export function storedJson(format: Format, value: object, indent?: number): string {
  return JSON.stringify({ version: VERSIONS[format], ...value }, null, indent)
}

/** Takes a whole file, or one line of a log. `undefined` when it is not JSON. */
export function parseStored(format: Format, text: string, subject: string): unknown {
  try {
    return refuseNewer(format, JSON.parse(text.replace(/^\uFEFF/, '')), subject)
  } catch (error) {
    return rethrowNewer(error)
  }
}

/** `undefined` when the file is missing or is not JSON. */
export function readStored(format: Format, file: string): unknown {
  try {
    return parseStored(format, readFileSync(file, 'utf8'), file)
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined
    throw error
  }
}

export function holdsNewer(format: Format, file: string): boolean {
  try {
    readStored(format, file)
    return false
  } catch (error) {
    return isNewerFormat(error)
  }
}

/** For a file that Botyard can do without: one that is damaged or newer counts as missing. */
export function recall<Value>(format: Format, file: string, schema: z.ZodType<Value>): Value | undefined {
  return orUndefined(() => schema.parse(readStored(format, file)))
}

/** The counterpart of `recall`. It never throws, and never writes over a newer file. */
export function remember(format: Format, file: string, value: object): void {
  try {
    if (holdsNewer(format, file)) return
    writeFileSync(`${file}.new`, storedJson(format, value))
    renameSync(`${file}.new`, file)
  } catch {
    // Not worth failing for.
  }
}
