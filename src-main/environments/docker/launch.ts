import { randomBytes } from 'node:crypto'
import { stat } from 'node:fs/promises'
import type Docker from 'dockerode'
import type { Mount, SandboxSpec } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { isProxied } from '../../contract/settings.ts'
import { ifExists } from '../../platform/files.ts'
import { ignoresCase } from '../../platform/spellings.ts'
import type { MountMethod, SandboxRecord } from '../records.ts'
import type { DockerEngine } from './connect.ts'
import { Container, labelsFor } from './container.ts'
import { prepareMounts, removeOverlay } from './folder-mount.ts'
import type { ImageRequest } from './tool-images.ts'

const CPU_PERIOD = 100_000

/** A started container whose shell has not looked into the folder yet. */
export interface Launched {
  container: Container
  record: SandboxRecord
  /** Tells the folder from a later one at the same path. */
  folderIdentity?: string
  /** The engine was seen to mount the very folder that this computer has. */
  showsFolder?: boolean
}

/** Why the folder is copied without trying to mount it. */
export function reasonToCopy({ product, host, remote, isDesktop }: DockerEngine, { mount, overlay }: SandboxSpec) {
  if (remote) return `${product} at ${host} is remote, and cannot see the folder`
  // It joins a mount's fields with commas, unquoted, so part of a name could be taken for an option.
  if (product === 'Podman' && /[,"\r\n]/.test(`${mount?.hostPath}${mount?.sandboxPath}`)) {
    return 'Podman cannot mount a path with a comma, a double quote or a line break'
  }
  if (mount?.access === 'read-write') return undefined
  if (!overlay) return 'overlay is off in config.toml'
  // The folder has another path there.
  if (process.platform !== 'linux' || isDesktop) return `${product} runs in a virtual machine here`
  // An overlay would go on showing a removed file under another spelling.
  return mount && ignoresCase(mount.hostPath) ? 'the folder is on a disk that ignores case' : undefined
}

export function firstMethod(engine: DockerEngine, spec: SandboxSpec): MountMethod | undefined {
  if (!spec.mount) return undefined
  if (reasonToCopy(engine, spec)) return 'copy'
  return spec.mount.access === 'read-write' ? 'bind' : 'overlay'
}

export async function identityOf({ hostPath }: Mount): Promise<string> {
  const info = await ifExists(stat(hostPath))
  if (info) return `${info.dev}:${info.ino}:${info.birthtimeMs}`
  throw new BotyardError('folder-gone', `The folder ${hostPath} is no longer there.`, 'Put it back, or choose another.')
}

/** Leaves nothing behind when it fails. */
export async function launch(
  { docker, facts: { product, unenforced }, workspace, spec, user }: ImageRequest,
  image: string,
  method: MountMethod | undefined,
  signal: AbortSignal,
  onWaiting?: () => void,
): Promise<Launched> {
  const { mount, network, limits } = spec
  const isPodman = product === 'Podman'
  const memory = limits.memoryMb * 2 ** 20
  const id = randomBytes(8).toString('hex')
  const labels = labelsFor(workspace, id)
  const folderIdentity = mount && (await identityOf(mount))
  let container: Container | undefined
  try {
    const Mounts = mount ? await prepareMounts(docker, { id, mount, method, isPodman }, { image, labels }) : []
    container = await Container.create(docker, {
      image,
      user: `${user.uid}:${user.gid}`,
      labels,
      host: {
        Mounts,
        NetworkMode: isProxied(network) ? 'none' : network,
        CapDrop: ['ALL'],
        SecurityOpt: ['no-new-privileges'],
        // An engine may refuse a container for a limit that it cannot enforce.
        ...(!unenforced.includes('memoryMb') && { Memory: memory, MemorySwap: memory }),
        ...(!unenforced.includes('cpus') && { CpuPeriod: CPU_PERIOD, CpuQuota: Math.round(limits.cpus * CPU_PERIOD) }),
        ...(!unenforced.includes('processes') && { PidsLimit: limits.processes }),
      },
    })
    await container.start(signal, onWaiting)
    const record = { id, containerId: container.api.id, image, workspace, mount, method }
    return { container, folderIdentity, record }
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
