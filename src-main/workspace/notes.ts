import { existsSync } from 'node:fs'
import { readdir, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { Note } from '../contract/bot.ts'
import { ifExists } from '../platform/files.ts'
import { rename } from '../platform/rename.ts'
import { folded } from '../platform/spellings.ts'
import type { UserFiles } from './user-files.ts'

/** Where a bot's `/memories` is kept. Whatever its id holds, this is one folder inside `memory/`. */
export function notesFolder(home: string, botId: string): string {
  const name = botId.replace(/^\.|[^\p{L}\p{N} ._-]/gu, (character) => `%${character.codePointAt(0)?.toString(16)}`)
  return join(home, 'memory', name || '%')
}

/** Every file below `folder`, by name, with `/` between the parts of its path. Links are left out. */
export async function notesIn(folder: string, above = ''): Promise<{ path: string; size: number }[]> {
  const entries = (await ifExists(readdir(folder, { withFileTypes: true }))) ?? []
  const notes = []
  for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
    const [file, path] = [join(folder, entry.name), above + entry.name]
    if (entry.isDirectory()) notes.push(...(await notesIn(file, `${path}/`)))
    else if (entry.isFile()) notes.push({ path, size: (await ifExists(stat(file)))?.size ?? 0 })
  }
  return notes
}

/** What bots have kept with the memory tool, as the user sees it. */
export class Notes {
  constructor(
    private readonly home: string,
    private readonly files: UserFiles,
  ) {}

  async of(botId: string): Promise<Note[]> {
    const folder = notesFolder(this.home, botId)
    const read = async (path: string) => ({ path, text: await readFile(join(folder, path), 'utf8') })
    return Promise.all((await notesIn(folder)).map(({ path }) => read(path)))
  }

  /** Moves them to the workspace's trash. */
  async clear(botId: string): Promise<void> {
    const folder = notesFolder(this.home, botId)
    if (existsSync(folder)) await this.files.discard(folder)
  }

  async move(oldId: string, newId: string): Promise<void> {
    const [from, to] = [notesFolder(this.home, oldId), notesFolder(this.home, newId)]
    if (from === to || !existsSync(from)) return
    // On a disk that ignores case, the two may be one folder.
    if (folded(oldId) !== folded(newId)) await this.clear(newId)
    await rename(from, to)
  }
}
