import { readFile, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { isAbsolute, relative, resolve, sep } from 'node:path'
import { InputError, messageOf } from '../contract/errors.ts'

const MEGABYTE = 1024 * 1024
export const MAX_TEXT_BYTES = MEGABYTE

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}

/** `undefined` when the path does not exist. Any other failure still rejects. */
export async function ifExists<Value>(attempt: Promise<Value>): Promise<Value | undefined> {
  try {
    return await attempt
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined
    throw error
  }
}

/** True for the folder itself too. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path)
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}

/** A path as people write it in a file, where no shell expands the `~`. */
export function resolveUserPath(base: string, path: string): string {
  return resolve(base, path.replace(/^~(?=$|[\\/])/, homedir))
}

/** Reads a file that a person wrote: a bot, a tool, a template or the config. */
export async function readUserText(file: string, maxMegabytes = 1): Promise<string> {
  const unreadable = (error: unknown): never => {
    throw new InputError('unreadable-file', `${file} cannot be read: ${messageOf(error)}`, 'Check its permissions.')
  }
  const info = await ifExists(stat(file)).catch(unreadable)
  if (!info?.isFile()) throw new InputError('missing-file', `There is no file at ${file}.`, 'Check the path.')
  if (info.size > maxMegabytes * MEGABYTE) {
    throw new InputError(
      'file-too-large',
      `${file} is larger than ${maxMegabytes} MB.`,
      'Check that it is the file you meant.',
    )
  }
  const bytes = await readFile(file).catch(unreadable)
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replaceAll('\r\n', '\n')
  } catch {
    throw new InputError('not-utf-8', `${file} is not UTF-8 text.`, 'Save it again with the encoding UTF-8.')
  }
}
