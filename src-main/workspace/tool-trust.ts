import { hash } from 'node:crypto'
import { mkdir, readFile, realpath, rm } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { BotyardError, messageOf } from '../contract/errors.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { ifExists } from '../platform/files.ts'
import { trustFolder } from '../platform/trust-folder.ts'

/** The one version of each external tool's file that may run on this computer, for one workspace. */
export class ToolTrust {
  constructor(private readonly home: string) {}

  async has(file: string, fingerprint: string): Promise<boolean> {
    const { path, text } = await this.recordOf(file, fingerprint)
    return (await ifExists(readFile(path, 'utf8'))) === text
  }

  async add(file: string, fingerprint: string): Promise<void> {
    const { path, text } = await this.recordOf(file, fingerprint)
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      await writeFileAtomic(path, text)
    } catch (error) {
      const message = `Your trust in ${file} could not be saved: ${messageOf(error)}`
      throw new BotyardError('trust-unsaved', message, `Check that you can write to ${dirname(path)}.`)
    }
  }

  async remove(file: string): Promise<void> {
    await rm((await this.recordOf(file)).path, { force: true })
  }

  private async recordOf(named: string, fingerprint?: string): Promise<{ path: string; text: string }> {
    const [workspace, file] = await Promise.all([inRealFolder(this.home), inRealFolder(resolve(named))])
    const name = hash('sha256', `${workspace}\0${file}`)
    const text = JSON.stringify({ version: 1, workspace, file, fingerprint }, null, 2)
    return { path: join(trustFolder(), `${name}.json`), text }
  }
}

/** The same whether or not the last part exists yet. */
async function inRealFolder(path: string): Promise<string> {
  return join((await ifExists(realpath(dirname(path)))) ?? dirname(path), basename(path))
}
