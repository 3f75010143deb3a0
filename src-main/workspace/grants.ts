import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { ToolTrust } from './tool-trust.ts'

/** What the user has agreed to, a file each. Deleting one makes the window ask again. */
export class Grants {
  constructor(
    private readonly folder: string,
    readonly hostTools: ToolTrust,
  ) {}

  has(grant: object): boolean {
    return existsSync(this.fileOf(grant))
  }

  async add(grant: object): Promise<void> {
    await mkdir(this.folder, { recursive: true })
    await writeFile(this.fileOf(grant), JSON.stringify({ version: 1, ...grant }, null, 2))
  }

  private fileOf(grant: object): string {
    return join(this.folder, `${hash('sha256', JSON.stringify(grant))}.json`)
  }
}
