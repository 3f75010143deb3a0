import { existsSync } from 'node:fs'
import { lstat, readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import type Docker from 'dockerode'
import { OUTPUTS_FOLDER, type Entry, type FileCopy, type Remains } from '../../agent/environment.ts'
import { quote } from '../../platform/escape.ts'
import { ifExists } from '../../platform/files.ts'
import { entriesIn, sendCopy, type User } from '../copy/archive.ts'
import { changesIn, wasSent } from '../copy/fingerprints.ts'
import { awaitsApply, type SandboxRecord } from '../records.ts'
import { runOwnCommand } from '../shell/own-commands.ts'
import { Container, labelsFor, type ContainerOptions } from './container.ts'
import { ifFound } from './failures.ts'
import { LAYERS, layersMount, mergedMount } from './folder-mount.ts'

const MERGED = '/.botyard/merged'

/** Reads through the engine, so nothing of the bot's can answer in its place. */
export function remainsOf(docker: Docker, record: SandboxRecord): Remains {
  const container = docker.getContainer(record.containerId)
  return {
    awaitsApply: awaitsApply(record),
    wasGiven: wasSent(record.fingerprints),
    async *folder() {
      if (record.method === 'overlay') yield* overlayChanges(docker, record)
      if (record.method === 'copy')
        yield* changesIn(() => download(container, record.mount?.sandboxPath ?? ''), record.fingerprints)
    },
    async *outputs() {
      if (record.mount && record.method !== 'copy' && !existsSync(record.mount.hostPath)) {
        // To give out one folder, the engine would mount the user's. It gives out all of them without.
        yield* entriesIn(await container.export(), posix.basename(OUTPUTS_FOLDER))
        return
      }
      const entries = download(container, OUTPUTS_FOLDER)
      // The bot may have removed the folder.
      const first = await ifFound(entries.next())
      if (!first || first.done) return
      yield first.value
      yield* entries
    },
  }
}

async function* overlayChanges(docker: Docker, record: SandboxRecord): AsyncGenerator<Entry> {
  const hostFolder = record.mount?.hostPath ?? ''
  const sharedFolders: string[] = []
  // A container of its own, because the bot's could not be read if the user's folder had gone.
  const reader = await Container.create(docker, inspector(record, [layersMount(record.id)]))
  try {
    for await (const entry of download(reader.api, `${LAYERS}/upper`)) {
      yield entry
      if (entry.kind !== 'directory') continue
      const parent = posix.dirname(entry.path)
      const reachable = parent === '.' || sharedFolders.includes(parent)
      if (reachable && (await ifExists(lstat(join(hostFolder, entry.path))))?.isDirectory())
        sharedFolders.push(entry.path)
    }
  } finally {
    await reader.remove()
  }
  if (sharedFolders.length > 0) yield* hiddenEntries(docker, record, sharedFolders)
}

/** A folder that was removed and made again hides its old content without a whiteout. Only the merged view shows that. */
async function* hiddenEntries(docker: Docker, record: SandboxRecord, folders: string[]): AsyncGenerator<Entry> {
  const onHost: string[] = []
  for (const folder of folders) {
    for (const name of await readdir(join(record.mount?.hostPath ?? '', folder))) onHost.push(`${folder}/${name}`)
  }
  if (onHost.length === 0) return

  const merged = { ...mergedMount(record.id, MERGED), ReadOnly: true }
  const viewer = await Container.create(docker, inspector(record, [merged]))
  try {
    const { signal } = new AbortController()
    await viewer.start(signal)
    const list = `cd ${MERGED} && shopt -s dotglob nullglob && for folder in ${folders.map(quote).join(' ')}; do printf '%s\\0' "$folder"/*; done`
    const shown = new Set((await runOwnCommand(viewer.shell, list, signal)).split('\0'))
    for (const path of onHost) if (!shown.has(path)) yield { path, kind: 'absent' }
  } finally {
    await viewer.remove()
  }
}

/** While the sandbox is stopped: the overlay shows the folder as it is again. */
export async function clearOverlay(docker: Docker, record: SandboxRecord, signal: AbortSignal): Promise<void> {
  const cleaner = await Container.create(docker, inspector(record, [{ ...layersMount(record.id), ReadOnly: false }]))
  try {
    await cleaner.start(signal)
    await runOwnCommand(cleaner.shell, `shopt -s dotglob && rm -rf ${LAYERS}/{upper,work}/*`, signal)
  } finally {
    await cleaner.remove()
  }
}

/** Root that can read anything, or a folder that the bot locked would look empty. It runs only our own commands. */
function inspector({ id, image, workspace }: SandboxRecord, Mounts: Docker.MountSettings[]): ContainerOptions {
  const rights = { CapDrop: ['ALL'], CapAdd: ['DAC_OVERRIDE'], SecurityOpt: ['no-new-privileges'] }
  const host = { NetworkMode: 'none', ...rights, Mounts }
  return { image, user: '0:0', labels: labelsFor(workspace, id), host }
}

export function upload(container: Docker.Container, copy: FileCopy, user: User, signal: AbortSignal) {
  const options = { path: '/', noOverwriteDirNonDir: true, abortSignal: signal }
  return sendCopy(copy, { user, signal, unpack: (archive) => container.putArchive(archive, options) })
}

/** All that is below a folder of the container, which may have stopped. */
export async function* download(container: Docker.Container, folder: string): AsyncGenerator<Entry> {
  yield* entriesIn(await container.getArchive({ path: folder }))
}
