import { hostname } from 'node:os'
import type Docker from 'dockerode'
import type { AbandonedSandbox } from '../../agent/environment.ts'
import { BotyardError } from '../../contract/errors.ts'
import { isAlive } from '../../platform/owner.ts'
import type { DockerEngine } from './connect.ts'
import { Container, label } from './container.ts'
import { ifFound } from './failures.ts'
import { removeOverlay } from './folder-mount.ts'
import type { SandboxRecord } from '../records.ts'
import { remainsOf } from './remains.ts'

/** `undefined` when the container has been removed by hand. */
export async function abandonedContainer(
  { docker, host }: DockerEngine,
  record: SandboxRecord,
): Promise<AbandonedSandbox | undefined> {
  const container = new Container(docker.getContainer(record.containerId))
  if (!(await ifFound(container.api.inspect()))) {
    const { engineHost = host } = record
    if (engineHost === host) return undefined
    const hint = `Start Botyard once with DOCKER_HOST=${engineHost} to save it.`
    throw new BotyardError('docker-elsewhere', `An interrupted run left its work on the engine at ${engineHost}.`, hint)
  }
  await container.kill()
  return {
    remains: remainsOf(docker, record),
    async remove() {
      // Its owner may have died while another container was reading the volumes.
      const filters = { label: [`${label.sandbox}=${record.id}`] }
      for (const { Id } of await docker.listContainers({ all: true, filters }))
        await new Container(docker.getContainer(Id)).remove()
      if (record.method === 'overlay') await removeOverlay(docker, record.id)
    },
  }
}

/** Computers that share an engine may use the same workspace path, and cannot see each other's processes. */
function isAbandoned(labels: Record<string, string>): boolean {
  return (labels[label.machine] ?? hostname()) === hostname() && !isAlive(labels[label.owner] ?? '')
}

/** Removes what dead processes left for this workspace, but no sandbox whose work is still to be saved. */
export async function sweep(docker: Docker, workspace: string, unsaved: () => Promise<Set<string>>): Promise<void> {
  const filters = { label: [`${label.workspace}=${workspace}`] }
  const [containers, { Volumes }] = await Promise.all([
    docker.listContainers({ all: true, filters }),
    docker.listVolumes({ filters }),
  ])
  // The merged view goes before the layers that it is made of.
  const volumes = ((Volumes as Docker.VolumeInspectInfo[] | null) ?? []).sort((a, b) => b.Name.localeCompare(a.Name))
  const abandoned = [
    ...containers.map(({ Id, Labels }) => ({ Labels, remove: () => new Container(docker.getContainer(Id)).remove() })),
    ...volumes.map(({ Name, Labels }) => ({ Labels, remove: () => docker.getVolume(Name).remove() })),
  ].filter(({ Labels }) => isAbandoned(Labels))
  if (abandoned.length === 0) return

  // Asked only now that the owners are known to be dead, so none of them can still add to it.
  const spared = await unsaved()
  for (const { Labels, remove } of abandoned) {
    // Another process may be removing it too.
    if (!spared.has(Labels[label.sandbox] ?? '')) await remove().catch(() => {})
  }
}
