import { existsSync } from 'node:fs'
import { cp, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { RunRequest } from '../contract/run-request.ts'
import { packagePath } from '../platform/package-path.ts'
import { storedJson } from '../platform/stored-format.ts'
import type { UserFiles } from './user-files.ts'

const SAMPLE_TASK =
  'Read the receipts in this folder. Create expenses.csv with the date, shop and total of each, oldest first, ' +
  'and tell me how much was spent in all.'

/** What the window's Getting started panel keeps in the workspace. */
export class FirstRun {
  private readonly marker: string

  constructor(
    private readonly home: string,
    private readonly files: UserFiles,
  ) {
    this.marker = join(home, 'window', 'first-run.json')
  }

  isDismissed(): boolean {
    return existsSync(this.marker)
  }

  async dismiss(): Promise<void> {
    if (!this.isDismissed()) await this.files.save(this.marker, storedJson('firstRun', { dismissed: true }))
  }

  /** Each try has a copy of its own, since an earlier one's changes may still be under review. */
  async copySample(name: string): Promise<string> {
    const folder = this.files.freePath(join(this.home, 'samples'), name, '')
    await cp(packagePath('resources', 'samples', name), folder, { recursive: true })
    return folder
  }

  async startSample<Run>(start: (request: RunRequest, folder: string) => Promise<Run>): Promise<Run> {
    const folder = await this.copySample('receipts')
    try {
      // The built-in sandbox needs no Docker, and no wait for an image where there is one.
      const overrides = { folder, access: 'review', sandbox: 'builtin' } as const
      return await start({ bot: 'writing', task: SAMPLE_TASK, overrides }, folder)
    } catch (error) {
      await rm(folder, { recursive: true })
      throw error
    }
  }
}
