import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { namesIn } from '../platform/files.ts'
import { isAlive, thisOwner } from '../platform/owner.ts'

export function folderOf(home: string, part: 'schedules' | 'folders' | 'tables' | 'locks' | 'hosts'): string {
  return join(home, 'automations', part)
}

export async function jsonFilesIn(folder: string): Promise<string[]> {
  return (await namesIn(folder)).filter((name) => name.endsWith('.json') && !name.startsWith('.'))
}

export async function hasAutomations(home: string): Promise<boolean> {
  const files = await Promise.all([jsonFilesIn(folderOf(home, 'schedules')), jsonFilesIn(folderOf(home, 'folders'))])
  return files.flat().length > 0
}

/** Tells other processes that this one fires what comes due, for as long as it lives. */
export async function announceHost(home: string): Promise<void> {
  const hosts = folderOf(home, 'hosts')
  await mkdir(hosts, { recursive: true, mode: 0o700 })
  await writeFile(join(hosts, thisOwner), '')
  for (const host of await namesIn(hosts)) if (!isAlive(host)) await rm(join(hosts, host), { force: true })
}

export async function hasHost(home: string): Promise<boolean> {
  return (await namesIn(folderOf(home, 'hosts'))).some(isAlive)
}

export const NO_HOST = 'Nothing is running that would start it. Open the Botyard app, or run "botyard daemon".'
