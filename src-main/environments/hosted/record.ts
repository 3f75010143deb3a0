import type { Installation, Mount } from '../../agent/environment.ts'
import type { Fingerprints } from '../copy/fingerprints.ts'
import { recordFile } from '../record-file.ts'
import type { Host, HostAddress } from './host.ts'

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
