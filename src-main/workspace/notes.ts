import { existsSync } from 'node:fs'
import { readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import type { Note } from '../contract/bot.ts'
import { notesFolder, notesIn } from '../platform/notes-folder.ts'
import type { UserFiles } from './user-files.ts'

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
    await this.clear(newId)
    await rename(from, to)
  }
}
