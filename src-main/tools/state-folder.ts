import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../agent/environment.ts'

/** For a sandbox whose work nobody keeps. However `work` ends, the sandbox and the folder go. */
export async function withStateFolder(
  environment: Environment,
  work: (folder: string) => Promise<void>,
): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'botyard-workbench-'))
  try {
    await work(folder)
  } finally {
    await environment.stop().finally(() => rm(folder, { recursive: true, force: true }))
  }
}
