import { hash } from 'node:crypto'
import { mkdir, realpath, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { z } from 'zod'
import { BotyardError, messageOf } from '../contract/errors.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { ifExists } from '../platform/files.ts'
import { readStored, storedJson } from '../platform/stored-format.ts'

/** Where trust in external tools is kept. It is outside every workspace, since a bot's folder may hold one. */
export function trustFolder(): string {
  return join(envPaths('botyard', { suffix: '' }).config, 'trusted-tools')
}

/** What the user has agreed to, a file each. Deleting one makes the window ask again. */
export class SavedConsents {
  readonly hostTools: ToolTrust
  private readonly folder: string

  constructor(home: string) {
    this.folder = join(home, 'grants')
    this.hostTools = new ToolTrust(home)
  }

  has(consent: object): boolean {
    return readStored('grant', this.fileOf(consent)) !== undefined
  }

  async add(consent: object): Promise<void> {
    if (this.has(consent)) return
    await mkdir(this.folder, { recursive: true })
    await writeFile(this.fileOf(consent), storedJson('grant', consent, 2))
  }

  private fileOf(consent: object): string {
    return join(this.folder, `${hash('sha256', JSON.stringify(consent))}.json`)
  }
}

const recordSchema = z.object({ fingerprint: z.string() })

/** The one version of each external tool's file that may run on this computer, for one workspace. */
class ToolTrust {
  constructor(private readonly home: string) {}

  async has(file: string, fingerprint: string): Promise<boolean> {
    return (await this.recordOf(file)).trusted === fingerprint
  }

  async add(file: string, fingerprint: string): Promise<void> {
    const { path, subject } = await this.recordOf(file)
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      await writeFileAtomic(path, storedJson('toolTrust', { ...subject, fingerprint }, 2))
    } catch (error) {
      const message = `Your trust in ${file} could not be saved: ${messageOf(error)}`
      throw new BotyardError('trust-unsaved', message, `Check that you can write to ${dirname(path)}.`)
    }
  }

  async remove(file: string): Promise<void> {
    await rm((await this.recordOf(file)).path, { force: true })
  }

  /** Rejects when a newer Botyard wrote it, so that it is neither believed nor changed. */
  private async recordOf(named: string) {
    const [workspace, file] = await Promise.all([inRealFolder(this.home), inRealFolder(resolve(named))])
    const name = hash('sha256', `${workspace}\0${file}`)
    const path = join(trustFolder(), `${name}.json`)
    const trusted = recordSchema.safeParse(readStored('toolTrust', path)).data?.fingerprint
    return { path, subject: { workspace, file }, trusted }
  }
}

/** The same whether or not the last part exists yet. */
async function inRealFolder(path: string): Promise<string> {
  return join((await ifExists(realpath(dirname(path)))) ?? dirname(path), basename(path))
}
