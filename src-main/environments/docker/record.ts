import { renameSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Mount } from '../../agent/environment.ts'
import { ifExists } from '../../platform/files.ts'
import type { Fingerprints } from '../copy/fingerprints.ts'
import type { MountMethod } from './folder-mount.ts'

/** All that another process needs to read and remove a sandbox whose owner died. */
export interface SandboxRecord {
  version: 1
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

const fileIn = (stateFolder: string) => join(stateFolder, 'docker.json')

/** Atomic against a crash of this process, without the wait for the disk: it is on the path to the first command. */
export function writeRecord(stateFolder: string, record: SandboxRecord): void {
  writeFileSync(`${fileIn(stateFolder)}.new`, JSON.stringify(record))
  renameSync(`${fileIn(stateFolder)}.new`, fileIn(stateFolder))
}

export async function readRecord(stateFolder: string): Promise<SandboxRecord | undefined> {
  const text = await ifExists(readFile(fileIn(stateFolder), 'utf8'))
  return text ? (JSON.parse(text) as SandboxRecord) : undefined
}
