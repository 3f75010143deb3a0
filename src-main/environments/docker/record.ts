import type { Mount } from '../../agent/environment.ts'
import type { Fingerprints } from '../copy/fingerprints.ts'
import { recordFile } from '../record-file.ts'
import type { MountMethod } from './folder-mount.ts'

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
