import { writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Installation, Mount } from '../agent/environment.ts'
import type { Format } from '../contract/format-versions.ts'
import { ifExists } from '../platform/files.ts'
import { refuseNewer, storedJson } from '../platform/stored-format.ts'
import { renameSync } from '../platform/rename.ts'
import type { Fingerprints } from './copy/fingerprints.ts'
import type { Host, HostAddress } from './hosted/host.ts'

/** A file in a run's state folder, from which another process can find its sandbox. */
export function recordFile<Stored extends object>(format: Format, name: string) {
  return {
    /** Atomic against a crash of this process, without the wait for the disk: it is on the path to the first command. */
    write(stateFolder: string, record: Stored): void {
      const file = join(stateFolder, name)
      writeFileSync(`${file}.new`, storedJson(format, record))
      renameSync(`${file}.new`, file)
    },
    async read(stateFolder: string): Promise<Stored | undefined> {
      const file = join(stateFolder, name)
      const text = await ifExists(readFile(file, 'utf8'))
      return text ? refuseNewer(format, JSON.parse(text) as Stored, file) : undefined
    },
  }
}

export type MountMethod = 'bind' | 'overlay' | 'copy'

/** All that another process needs to read and remove a sandbox whose owner died. */
export interface SandboxRecord {
  id: string
  containerId: string
  engineHost?: string
  image: string
  workspace: string
  mount?: Mount
  method?: MountMethod
  fingerprints?: Fingerprints
}

export const awaitsApply = ({ method, mount }: Pick<SandboxRecord, 'method' | 'mount'>) =>
  method === 'copy' && mount?.access === 'read-write'

export const dockerRecord = recordFile<SandboxRecord>('dockerRecord', 'docker.json')

/** All that another process needs to read and remove a sandbox whose owner died. */
export interface HostedRecord {
  kind: Host['kind']
  address: HostAddress
  id: string
  /** The scratch folder. Empty where the place is the run's alone. */
  root: string
  mount?: Mount
  /** Only when changes to a copy of the folder are to be brought back. */
  fingerprints?: Fingerprints
  /** The tools to uninstall. */
  installed: Installation[]
}

export const hostedRecord = recordFile<HostedRecord>('hostedRecord', 'hosted.json')
