import { readFile, stat } from 'node:fs/promises'
import { basename, posix } from 'node:path'
import { strToU8, unzipSync, zipSync, type UnzipFileInfo } from 'fflate'
import { InputError, messageOf } from '../contract/errors.ts'
import { decodeUserText, MAX_TEXT_BYTES } from '../platform/files.ts'
import { parseStored, storedJson } from '../platform/stored-format.ts'

const MANIFEST = 'botyard.json'
const MAX_BYTES = 20 * 1024 * 1024
const MAX_ENTRIES = 1000
const ASK_AGAIN = 'Ask whoever sent it to export the bot again.'

/** Files by their path, with forward slashes, from the folder that holds the bot. */
export type Entries = Map<string, Uint8Array>

/** Counts files on their way into or out of an archive, and throws at the first one too many. */
export function sizeLimit(subject: string): (bytes: number) => void {
  let [entries, total] = [0, 0]
  return (bytes) => {
    if (++entries <= MAX_ENTRIES && (total += bytes) <= MAX_BYTES) return
    const message = `${subject} holds more than 20 MB or ${MAX_ENTRIES} files.`
    throw new InputError('bundle-too-large', message, 'Let its tools download large files when they are installed.')
  }
}

export function writeArchive(entries: Entries): Uint8Array {
  return zipSync({ ...Object.fromEntries(entries), [MANIFEST]: strToU8(`${storedJson('bundle', {})}\n`) })
}

export async function readArchive(file: string): Promise<{ botName: string; entries: Entries }> {
  const label = basename(file)
  sizeLimit(label)((await stat(file)).size)
  const all = Object.entries(unzip(await readFile(file), label))

  // A bundle that was unpacked and zipped again has a folder around it.
  const depth = (name: string) => name.split('/').length
  const [manifest] = all
    .filter(([name]) => posix.basename(name) === MANIFEST && depth(name) <= 2)
    .sort(([a], [b]) => depth(a) - depth(b))
  if (manifest && !parseStored('bundle', textOf(...manifest), label)) {
    throw new InputError('bad-bundle', `${MANIFEST} in ${label} is damaged.`, ASK_AGAIN)
  }
  const texts = all.map(([name]) => name).filter((name) => /\.md$/i.test(name) && !/(^|\/)(readme\.md$|\.)/i.test(name))
  const [bot, rival] = texts.sort((a, b) => depth(a) - depth(b))
  if (!bot || (rival && depth(rival) === depth(bot))) {
    throw new InputError('bad-bundle', `${label} holds ${bot ? 'more than one bot' : 'no bot'}.`, ASK_AGAIN)
  }
  const botName = posix.basename(bot)
  const top = bot.slice(0, -botName.length)
  const entries = new Map(all.flatMap(([name, data]) => (name.startsWith(top) ? [[name.slice(top.length), data]] : [])))
  return { botName, entries }
}

export function textOf(name: string, bytes: Uint8Array = new Uint8Array()): string {
  if (bytes.length > MAX_TEXT_BYTES) throw new InputError('file-too-large', `${name} is larger than 1 MB.`, ASK_AGAIN)
  return decodeUserText(name, bytes)
}

function unzip(bytes: Uint8Array, label: string) {
  const count = sizeLimit(label)
  // fflate gives an entry no more room than the size that it claims.
  const filter = ({ name, size, originalSize }: UnzipFileInfo) => {
    if (/^\/|[\\:\0]/.test(name) || name.split('/').some((part) => /^\.\.[. ]*$/.test(part))) {
      throw new InputError('bad-bundle', `${label} holds "${name}", which leads outside it.`, ASK_AGAIN)
    }
    count(Math.max(size, originalSize))
    return !name.endsWith('/') && !name.startsWith('__MACOSX/')
  }
  try {
    return unzipSync(bytes, { filter })
  } catch (error) {
    if (error instanceof InputError) throw error
    throw new InputError('bad-bundle', `${label} cannot be opened as a zip file: ${messageOf(error)}.`, ASK_AGAIN)
  }
}
