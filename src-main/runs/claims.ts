import { mkdirSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { ifExists, namesIn } from '../platform/files.ts'
import { isAlive, thisOwner } from '../platform/owner.ts'
import { rename } from '../platform/rename.ts'

const NOBODY = 'nobody'

export interface Claim {
  runId: string
  /** The environment keeps its state here. */
  folder: string
}

/** Which process answers for each unfinished run: an empty file `RUN@OWNER`, beside the run's state folder. */
export class Claims {
  constructor(readonly root: string) {}

  take(runId: string): Claim {
    const claim = this.claimOn(runId)
    mkdirSync(this.root, { recursive: true, mode: 0o700 })
    writeFileSync(this.marker(runId, thisOwner), '')
    mkdirSync(claim.folder)
    return claim
  }

  async end({ runId, folder }: Claim): Promise<void> {
    await rm(folder, { recursive: true, force: true })
    await rm(this.marker(runId, thisOwner), { force: true })
  }

  /** Leaves a run to whichever process looks next, this one included. */
  async release({ runId }: Claim): Promise<void> {
    await rename(this.marker(runId, thisOwner), this.marker(runId, NOBODY))
  }

  /** Takes over from processes that died. Renaming is atomic, so of two that try, one wins. */
  async adoptAbandoned(): Promise<Claim[]> {
    const adopted: Claim[] = []
    for (const [runId, owner] of (await namesIn(this.root)).map((name) => name.split('@'))) {
      if (!runId || !owner || (owner !== NOBODY && isAlive(owner))) continue
      const won = await ifExists(rename(this.marker(runId, owner), this.marker(runId, thisOwner)).then(() => true))
      if (won) adopted.push(this.claimOn(runId))
    }
    return adopted
  }

  async anyOwnerDied(): Promise<boolean> {
    const owners = (await namesIn(this.root)).map((name) => name.split('@')[1])
    return owners.some((owner) => owner && owner !== NOBODY && !isAlive(owner))
  }

  /** Those of every process. */
  async stateFolders(): Promise<string[]> {
    return (await namesIn(this.root)).filter((name) => !name.includes('@')).map((name) => join(this.root, name))
  }

  /** The state folders of the children that have sandboxes of their own, at any depth. */
  async childFoldersIn(folder: string): Promise<string[]> {
    const names = await namesIn(folder)
    const children = names.filter((name) => /^child-\d+$/.test(name)).map((name) => join(folder, name))
    return [...(await Promise.all(children.map((child) => this.childFoldersIn(child)))).flat(), ...children]
  }

  private claimOn(runId: string): Claim {
    return { runId, folder: join(this.root, runId) }
  }

  private marker(runId: string, owner: string): string {
    return join(this.root, `${runId}@${owner}`)
  }
}
