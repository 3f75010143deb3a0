import { lstatSync } from 'node:fs'
import { lstat, mkdir, rm, stat, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { OUTPUTS_FOLDER, type Mount } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { ifExists, walk } from '../../platform/files.ts'
import { rename } from '../../platform/rename.ts'
import { recordFile } from '../records.ts'

export const HOME = '/home/bot'

/** A folder on the host, and which folder that was when the sandbox started. */
export interface Anchor {
  path: string
  identity: string
}

export interface VolumeLayout {
  /** Takes the writes. */
  top: Anchor
  /** Makes it an overlay: `folder` shows through, except for the paths in the file `removals`. */
  lower?: { folder: Anchor; removals: string }
  /** True for the user's own folder, false for one of ours. */
  isUsers?: boolean
  /** Who new files belong to, when that is not whoever writes them. */
  owner?: { uid: number; gid: number }
}

/** Where a sandbox's files are on the host. It is saved as it is, so it holds no variable. */
export interface Layout {
  /** All of the sandbox but the mounted folder. */
  root: VolumeLayout
  mount?: Mount & { volume: VolumeLayout }
  /** Our own folders are on a disk that keeps none. */
  hasNoModes?: boolean
}

export const builtinFolder = (stateFolder: string) => join(stateFolder, 'builtin')
const LAYOUT_FILE = 'builtin/layout.json'
export const builtinRecord = recordFile<Layout>('builtinRecord', LAYOUT_FILE)

export function identityOf(path: string): string | undefined {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false })
  return stats?.isDirectory() ? String(stats.ino) : undefined
}

function anchorAt(path: string): Anchor {
  const identity = identityOf(path)
  if (identity) return { path, identity }
  throw new BotyardError('mount-failed', `There is no folder at ${path}.`, 'Check the path.')
}

/** It takes over the sandbox's own files from `earlier`. */
export async function createLayout(stateFolder: string, mount?: Mount, earlier?: Layout): Promise<Layout> {
  const folder = builtinFolder(stateFolder)
  await mkdir(folder, { mode: 0o700 })
  const root = join(folder, 'root')
  // The bot may have put links in it, so nothing is made there from outside.
  if (earlier) await rename(earlier.root.top.path, root)
  for (const path of earlier
    ? []
    : ['/dev', '/tmp', '/usr/bin', '/usr/local/bin', HOME, OUTPUTS_FOLDER, mount?.sandboxPath ?? '/workdir']) {
    await mkdir(join(root, path), { recursive: true })
  }
  const probe = join(folder, 'probe')
  await writeFile(probe, '', { mode: 0o400 })
  const hasNoModes = ((await stat(probe)).mode & 0o777) !== 0o400
  await rm(probe)
  const mounted = mount && { ...mount, volume: await volumeFor(mount, folder) }
  return { root: { top: anchorAt(root) }, mount: mounted, hasNoModes }
}

async function volumeFor({ hostPath, access }: Mount, folder: string): Promise<VolumeLayout> {
  const users = anchorAt(hostPath)
  if (access === 'read-write') {
    // Under sudo the user is whoever owns the folder.
    const { uid, gid } = await stat(hostPath)
    return { top: users, isUsers: true, owner: process.geteuid?.() === 0 ? { uid, gid } : undefined }
  }
  const upper = join(folder, 'upper')
  await mkdir(upper)
  const { atime, mtime } = await stat(hostPath)
  await utimes(upper, atime, mtime)
  return { top: anchorAt(upper), lower: { folder: users, removals: join(folder, 'removals.jsonl') } }
}

/** The size of all that a sandbox keeps on the host. */
export async function bytesIn(stateFolder: string): Promise<number> {
  const folder = builtinFolder(stateFolder)
  let bytes = 0
  for await (const { parent, entries } of walk(folder)) {
    for (const { name } of entries) bytes += (await ifExists(lstat(join(folder, parent, name))))?.size ?? 0
  }
  return bytes
}

/** The layout goes first, so that half a sandbox is never taken for a run's changes. */
export async function removeLayout(stateFolder: string): Promise<void> {
  await rm(join(stateFolder, LAYOUT_FILE), { force: true })
  await rm(builtinFolder(stateFolder), { recursive: true, force: true })
}
