import { hash } from 'node:crypto'
import { readdir, readFile, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path'
import { InputError, messageOf } from '../../contract/errors.ts'
import type { ToolFile } from '../../contract/tool-definition.ts'
import { isWithin, resolveUserPath } from '../../platform/files.ts'

const MAX_MEGABYTES = 20
const MAX_FILES = 1000
const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|bat|cmd)$/i

interface Companion {
  source: string
  /** Relative to the tool's working folder, or absolute. Nothing for a script that runs from where it is. */
  place?: string
  bytes: Buffer
  mode: number
}

/** An external tool's files, read once. These very bytes are what the user trusts, and what runs. */
export interface Snapshot {
  companions: Companion[]
  fingerprint: string
  /** Set by `confirmTools`. Nothing runs without it. */
  isTrusted: boolean
}

export async function snapshotOf({ file, definition, digest }: ToolFile): Promise<Snapshot> {
  const folder = dirname(resolve(file))
  const companions: Companion[] = []
  let [files, size] = [0, 0]

  async function take(source: string, place?: string, mode?: number): Promise<void> {
    const info = await stat(source)
    size += info.isFile() ? info.size : 0
    if (++files > MAX_FILES || size > MAX_MEGABYTES * 1e6) {
      throw new Error(`there are more than ${MAX_FILES} of them, or ${MAX_MEGABYTES} MB`)
    }
    if (info.isDirectory() && place !== undefined) {
      for (const name of (await readdir(source)).sort()) await take(join(source, name), join(place, name), mode)
    } else if (info.isFile() && !companions.some((held) => (place ? held.place === place : held.source === source))) {
      companions.push({ source, place, bytes: await readFile(source), mode: mode ?? info.mode & 0o700 })
    }
  }

  try {
    for (const { src, dest, permissions } of definition.files_to_copy) {
      const source = resolveUserPath(folder, src)
      const place = join(dest.replace(/^~(?=$|[\\/])/, homedir), dest.endsWith('/') ? basename(source) : '')
      await take(source, place, permissions * 0o110)
    }
    for (const word of wordsIn(definition)) {
      const source = resolve(folder, word)
      const info = source !== folder && isWithin(folder, source) && (await stat(source).catch(() => undefined))
      if (!info || source === resolve(file)) continue
      if (!isAbsolute(word)) {
        // A bare word, such as "test", names a folder only by chance.
        if (info.isFile() || word.startsWith('./')) await take(source, relative(folder, source))
      } else if (SCRIPT.test(source) || info.mode & 0o100) {
        // Any other file that is named in full may be one that the tool writes.
        await take(source)
      }
    }
  } catch (error) {
    const message = `The files of the tool "${definition.name}" cannot be read: ${messageOf(error)}.`
    throw new InputError('bad-companion', message, 'Keep only its scripts beside it, and check their permissions.')
  }

  const hashes = companions.map(({ place, source, bytes, mode }) => [place ?? source, mode, hash('sha256', bytes)])
  return { companions, fingerprint: hash('sha256', JSON.stringify([digest, definition, hashes])), isTrusted: false }
}

/** All that may be a path. Guessing too many does no harm, as only those that exist count. */
function wordsIn(tool: ToolFile['definition']): Set<string> {
  const { install_commands, verify_commands, setup_commands, uninstall_commands, command } = tool
  const texts = [install_commands, verify_commands, setup_commands, uninstall_commands, command ?? []].flat()
  const quoted = (text: string) => [...text.matchAll(/"([^"]+)"|'([^']+)'/g)].map((match) => match[1] ?? match[2] ?? '')
  return new Set(texts.flatMap((text) => [text, ...quoted(text), ...text.split(/[\s"'`;&|<>()=]+/)]))
}
