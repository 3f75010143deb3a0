import { mkdir, rm, stat, writeFile } from 'node:fs/promises'
import { join, parse } from 'node:path'
import { firstFree } from '../common/names.ts'
import type { Chat } from '../contract/run-request.ts'
import type { Copy } from '../contract/settings.ts'
import type { ChannelMessage } from '../extension-api.ts'
import { namesIn } from '../platform/files.ts'
import { chatPath } from './chats.ts'

const PLACE = '/data/received'
const MAX_KEPT = 10

/** Safe on every system, and in a shell without quotes. */
function safeName(given: string): string {
  const last = given.normalize().split(/[\\/]/).at(-1) ?? ''
  const plain = last.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_')
  const name = [...plain]
    .slice(-50)
    .join('')
    .replace(/^[.-]+|\.+$/g, '')
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name) ? `_${name}` : name || 'file'
}

/** The files that a chat has sent. They are kept, because each message has a new sandbox and may refer to them. */
export class ReceivedFiles {
  private readonly folder: string

  constructor(home: string, chat: Chat) {
    this.folder = `${chatPath(home, chat)}-files`
  }

  /** Resolves to where the new ones will be in the sandbox, and to the copies that a run needs. */
  async add(files: NonNullable<ChannelMessage['files']>): Promise<{ paths: string[]; copy: Copy[] }> {
    const kept = await this.newestFirst()
    for (const name of kept.splice(Math.max(0, MAX_KEPT - files.length))) await rm(join(this.folder, name))
    const paths: string[] = []
    for (const file of files) {
      const name = unusedName(safeName(file.name), kept)
      await mkdir(this.folder, { recursive: true })
      await writeFile(join(this.folder, name), file.data)
      kept.push(name)
      paths.push(`${PLACE}/${name}`)
    }
    return { paths, copy: kept.map((name) => ({ src: join(this.folder, name), dest: `${PLACE}/${name}` })) }
  }

  clear(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true })
  }

  private async newestFirst(): Promise<string[]> {
    const names = await namesIn(this.folder)
    const dated = await Promise.all(names.map(async (name) => ({ name, ...(await stat(join(this.folder, name))) })))
    return dated.sort((a, b) => b.mtimeMs - a.mtimeMs).map(({ name }) => name)
  }
}

function unusedName(wanted: string, used: string[]): string {
  const { name, ext } = parse(wanted)
  return firstFree(name, (stem) => used.some((other) => other.toLowerCase() === (stem + ext).toLowerCase())) + ext
}
