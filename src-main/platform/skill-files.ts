import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { InputError } from '../contract/errors.ts'

const MAX_FILES = 500
const MAX_MEGABYTES = 50

export interface Companion {
  /** With `/` between its parts. */
  path: string
  mode: number
}

/** The files beside a SKILL.md. Hidden ones may hold keys and a link may lead anywhere, so both are left out. */
export async function companionsOf(folder: string): Promise<Companion[]> {
  const found: Companion[] = []
  let bytes = 0
  async function visit(above: string): Promise<void> {
    const entries = await readdir(join(folder, above), { withFileTypes: true })
    for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
      const path = above + entry.name
      if (entry.name.startsWith('.') || entry.name === 'node_modules' || path === 'SKILL.md') continue
      if (entry.isDirectory()) await visit(`${path}/`)
      if (!entry.isFile()) continue
      const { size, mode } = await stat(join(folder, path))
      bytes += size
      if (found.push({ path, mode: mode & 0o777 }) <= MAX_FILES && bytes <= MAX_MEGABYTES * 2 ** 20) continue
      const message = `${folder} holds more than ${MAX_FILES} files or ${MAX_MEGABYTES} MB.`
      throw new InputError('skill-too-large', message, 'Take out what the skill does not need.')
    }
  }
  await visit('')
  return found
}
