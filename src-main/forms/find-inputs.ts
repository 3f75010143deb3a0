import type { Dirent } from 'node:fs'
import { readdir, realpath, stat } from 'node:fs/promises'
import { basename, extname, join, resolve } from 'node:path'
import { formTypesInWords } from '../contract/forms.ts'
import { counted } from '../common/words.ts'
import { mayBeDocument } from './file-kinds.ts'

/** Past this many files of one type, a notice counts them and does not name them. */
const NAMED_OF_A_TYPE = 3

export interface Inputs {
  /** Some of these cannot be read. Trying to read one gives the cause. */
  files: string[]
  /** Sentences about all else that the folders hold. */
  notices: string[]
}

interface Entry {
  path: string
  kind: 'input' | 'other' | 'linked-folder'
}

/** Files as they are given, and whatever may be a document in and below folders. */
export async function findInputs(paths: readonly string[]): Promise<Inputs> {
  const found = new Map<string, Entry>()
  const folders = new Set<string>()
  for (const path of paths) {
    const info = await stat(path).catch(() => undefined)
    const entries: Entry[] = info?.isDirectory() ? await entriesIn(path, folders) : [{ path, kind: 'input' }]
    for (const entry of entries) {
      const real = await realPathOf(entry.path)
      if (found.get(real)?.kind !== 'input') found.set(real, entry)
    }
  }
  // A link to a folder that was searched anyway hides nothing.
  const entries = [...found].filter(([real]) => !folders.has(real)).map(([, entry]) => entry)
  const pathsOf = (wanted: Entry['kind']) => entries.filter(({ kind }) => kind === wanted).map(({ path }) => path)
  const links = pathsOf('linked-folder').map(
    (link) => `${link} is a link to a folder, and was not searched. Give that folder itself to read it.`,
  )
  return { files: pathsOf('input'), notices: [...noticeOfOthers(pathsOf('other')), ...links] }
}

const realPathOf = (path: string) => realpath(path).catch(() => resolve(path))

/** Links to folders are not followed, so the walk ends, and stays in the folder. */
async function entriesIn(
  folder: string,
  searched: Set<string>,
  order = new Intl.Collator('en', { numeric: true }),
): Promise<Entry[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => undefined)
  if (!entries) return [{ path: folder, kind: 'input' }]
  searched.add(await realPathOf(folder))
  const found: Entry[][] = []
  for (const entry of entries.sort((a, b) => order.compare(a.name, b.name))) {
    if (entry.name.startsWith('.')) continue
    const path = join(folder, entry.name)
    found.push(
      entry.isDirectory() ? await entriesIn(path, searched, order) : [{ path, kind: await kindOf(path, entry) }],
    )
  }
  return found.flat()
}

async function kindOf(path: string, entry: Dirent): Promise<Entry['kind']> {
  const target = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry
  if (target?.isDirectory()) return 'linked-folder'
  // Opening a pipe or a device could wait for ever.
  if (target && !target.isFile()) return 'other'
  return (await mayBeDocument(path)) ? 'input' : 'other'
}

function noticeOfOthers(paths: string[]): string[] {
  if (paths.length === 0) return []
  const byType = new Map<string, string[]>()
  for (const path of paths) {
    const type = extname(path).toLowerCase()
    const names = byType.get(type) ?? []
    names.push(basename(path))
    byType.set(type, names)
  }
  const listed = [...byType].flatMap(([type, names]) =>
    names.length > NAMED_OF_A_TYPE
      ? `${names[0]} and ${counted(names.length - 1, `more ${type || 'such'} file`)}`
      : names,
  )
  return [`Left out, since only finished ${formTypesInWords} files are read: ${listed.join(', ')}.`]
}
