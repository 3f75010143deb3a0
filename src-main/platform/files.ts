import { readFileSync, statSync, type Dirent, type Stats } from 'node:fs'
import { readdir, readFile, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { isAbsolute, join, parse, posix, relative, resolve, sep } from 'node:path'
import { InputError, messageOf } from '../contract/errors.ts'

const MEGABYTE = 1024 * 1024
export const MAX_TEXT_BYTES = MEGABYTE

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}

/** How a disk refuses a link or a mode that it cannot keep, and Windows a link to one who may not make it. */
export const isBeyondDisk = (error: unknown) => ['EPERM', 'ENOSYS', 'ENOTSUP'].includes(errorCode(error) ?? '')

/** `undefined` when the path does not exist. Any other failure still rejects. */
export async function ifExists<Value>(attempt: Promise<Value>): Promise<Value | undefined> {
  try {
    return await attempt
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined
    throw error
  }
}

/** Empty when the folder does not exist. */
export async function namesIn(folder: string): Promise<string[]> {
  return (await ifExists(readdir(folder))) ?? []
}

export const stemOf = (file: string) => parse(file).name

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
  const fail = (error: unknown) => unreadable(file, error)
  checkUserFile(file, await ifExists(stat(file)).catch(fail), maxMegabytes)
  return decodeUserText(file, await readFile(file).catch(fail))
}

export function readUserTextSync(file: string): string {
  try {
    checkUserFile(file, statSync(file, { throwIfNoEntry: false }), 1)
    return decodeUserText(file, readFileSync(file))
  } catch (error) {
    if (error instanceof InputError) throw error
    return unreadable(file, error)
  }
}

function unreadable(file: string, error: unknown): never {
  throw new InputError('unreadable-file', `${file} cannot be read: ${messageOf(error)}`, 'Check its permissions.')
}

function checkUserFile(file: string, info: Stats | undefined, maxMegabytes: number): void {
  if (!info?.isFile()) throw new InputError('missing-file', `There is no file at ${file}.`, 'Check the path.')
  if (info.size <= maxMegabytes * MEGABYTE) return
  const message = `${file} is larger than ${maxMegabytes} MB.`
  throw new InputError('file-too-large', message, 'Check that it is the file you meant.')
}

export function decodeUserText(file: string, bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n')
  } catch {
    throw new InputError('not-utf-8', `${file} is not UTF-8 text.`, 'Save it again with the encoding UTF-8.')
  }
}

/** All below a folder, nearest the top first. No link is followed, and a folder that cannot be read counts as empty. */
export async function* walk(
  folder: string,
  passedOver: ReadonlySet<string> = new Set(),
): AsyncGenerator<{ parent: string; entries: Dirent[] }> {
  const queue = ['']
  for (const parent of queue) {
    const entries = await readdir(join(folder, parent), { withFileTypes: true }).catch(() => [])
    for (const entry of entries) {
      if (entry.isDirectory() && !passedOver.has(entry.name)) queue.push(posix.join(parent, entry.name))
    }
    yield { parent, entries }
  }
}
