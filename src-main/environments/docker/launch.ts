import { randomBytes } from 'node:crypto'
import { opendir, stat } from 'node:fs/promises'
import type Docker from 'dockerode'
import type { Mount, SandboxSpec } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { ifExists } from '../../platform/files.ts'
import { Container, labelsFor } from './container.ts'
import { bindMount, createOverlay, layersMount, mergedMount, removeOverlay, type MountMethod } from './folder-mount.ts'
import type { SandboxRecord } from './record.ts'
import type { ImageRequest } from './tool-images.ts'

const CPU_PERIOD = 100_000

/** A started container whose shell has not looked into the folder yet. */
export interface Launched {
  container: Container
  record: SandboxRecord
  /** Tells the folder from a later one at the same path. */
  folderIdentity?: string
}

export function firstMethod({ mount, overlay }: SandboxSpec): MountMethod | undefined {
  if (!mount) return undefined
  if (mount.access === 'read-write') return 'bind'
  // Elsewhere the engine lives in a virtual machine, where the folder has another path.
  return overlay && process.platform === 'linux' ? 'overlay' : 'copy'
}

export async function identityOf({ hostPath }: Mount): Promise<string> {
  const info = await ifExists(stat(hostPath))
  if (info) return `${info.dev}:${info.ino}:${info.birthtimeMs}`
  throw new BotyardError('folder-gone', `The folder ${hostPath} is no longer there.`, 'Put it back, or choose another.')
}

export async function anyEntryOf({ hostPath }: Mount): Promise<string | undefined> {
  for await (const entry of await opendir(hostPath, { bufferSize: 1 })) return entry.name
  return undefined
}

/** Leaves nothing behind when it fails. */
export async function launch(
  { docker, workspace, spec, user }: ImageRequest,
  image: string,
  method: MountMethod | undefined,
  signal: AbortSignal,
): Promise<Launched> {
  const { mount, network, limits } = spec
  const id = randomBytes(8).toString('hex')
  const labels = labelsFor(workspace, id)
  const folderIdentity = mount && (await identityOf(mount))
  let container: Container | undefined
  try {
    const Mounts: Docker.MountSettings[] = []
    if (mount && method === 'bind') Mounts.push(bindMount(mount))
    if (mount && method === 'overlay') {
      await createOverlay(docker, id, mount, labels)
      Mounts.push(layersMount(id), mergedMount(id, mount.sandboxPath))
    }
    container = await Container.create(docker, {
      image,
      user: `${user.uid}:${user.gid}`,
      labels,
      host: {
        Mounts,
        NetworkMode: network,
        CapDrop: ['ALL'],
        SecurityOpt: ['no-new-privileges'],
        Memory: limits.memoryMb * 2 ** 20,
        MemorySwap: limits.memoryMb * 2 ** 20,
        CpuPeriod: CPU_PERIOD,
        CpuQuota: Math.round(limits.cpus * CPU_PERIOD),
        PidsLimit: limits.processes,
      },
    })
    await container.start(signal)
    return {
      container,
      folderIdentity,
      record: { version: 1, id, containerId: container.api.id, image, workspace, mount, method },
    }
  } catch (error) {
    await container?.remove()
    if (method === 'overlay') await removeOverlay(docker, id)
    throw error
  }
}

export async function dismantle(docker: Docker, { container, record }: Launched): Promise<void> {
  await container.remove()
  if (record.method === 'overlay') await removeOverlay(docker, record.id)
}
