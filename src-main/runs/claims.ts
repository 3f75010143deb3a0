import { mkdirSync } from 'node:fs'
import { readdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { ifExists } from '../platform/files.ts'
import { isAlive, thisOwner } from '../platform/owner.ts'

export interface Claim {
  runId: string
  /** The environment keeps its state here. Removing the folder ends the claim. */
  folder: string
}

const NOBODY = 'nobody'

/** Which process answers for each unfinished run: a folder named `RUN@OWNER`. */
export class Claims {
  constructor(private readonly root: string) {}

  take(runId: string): Claim {
    const folder = this.folderFor(runId)
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    return { runId, folder }
  }

  async all(): Promise<(Claim & { owner: string })[]> {
    const names = (await ifExists(readdir(this.root))) ?? []
    return names.flatMap((name) => {
      const [runId, owner] = name.split('@')
      return runId && owner ? [{ runId, owner, folder: join(this.root, name) }] : []
    })
  }

  async end({ folder }: Claim): Promise<void> {
    await rm(folder, { recursive: true, force: true })
  }

  /** Leaves a run to whichever process looks next, this one included. */
  async release({ runId, folder }: Claim): Promise<void> {
    await rename(folder, join(this.root, `${runId}@${NOBODY}`))
  }

  /** Takes over from processes that died. Renaming is atomic, so of two that try, one wins. */
  async adoptAbandoned(): Promise<Claim[]> {
    const adopted: Claim[] = []
    for (const { runId, owner, folder } of await this.all()) {
      if (owner !== NOBODY && isAlive(owner)) continue
      const ours = this.folderFor(runId)
      if (await ifExists(rename(folder, ours).then(() => true))) adopted.push({ runId, folder: ours })
    }
    return adopted
  }

  private folderFor(runId: string): string {
    return join(this.root, `${runId}@${thisOwner}`)
  }
}
