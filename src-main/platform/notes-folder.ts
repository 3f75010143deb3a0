import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { ifExists } from './files.ts'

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
