import { hash } from 'node:crypto'
import { mkdir, realpath, rm } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { z } from 'zod'
import { BotyardError, messageOf } from '../contract/errors.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { ifExists } from '../platform/files.ts'
import { readStored, storedJson } from '../platform/stored-format.ts'
import { trustFolder } from '../platform/trust-folder.ts'

const recordSchema = z.object({ fingerprint: z.string() })

/** The one version of each external tool's file that may run on this computer, for one workspace. */
export class ToolTrust {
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
