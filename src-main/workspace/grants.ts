import { hash } from 'node:crypto'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { readStored, storedJson } from '../platform/stored-format.ts'
import type { ToolTrust } from './tool-trust.ts'

/** What the user has agreed to, a file each. Deleting one makes the window ask again. */
export class Grants {
  constructor(
    private readonly folder: string,
    readonly hostTools: ToolTrust,
  ) {}

  has(grant: object): boolean {
    return readStored('grant', this.fileOf(grant)) !== undefined
  }

  async add(grant: object): Promise<void> {
    if (this.has(grant)) return
    await mkdir(this.folder, { recursive: true })
    await writeFile(this.fileOf(grant), storedJson('grant', grant, 2))
  }

  private fileOf(grant: object): string {
    return join(this.folder, `${hash('sha256', JSON.stringify(grant))}.json`)
  }
}
