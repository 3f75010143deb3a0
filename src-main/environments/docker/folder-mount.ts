import type Docker from 'dockerode'
import type { Mount } from '../../agent/environment.ts'
import { ifFound } from './failures.ts'
import { PODMAN_API, request } from './request.ts'

/** Holds `upper` and `work` in the image. A new volume mounted here inherits both, with their owners. */
export const LAYERS = '/.botyard/layers'

export type MountMethod = 'bind' | 'overlay' | 'copy'

const layersVolume = (sandboxId: string) => `botyard-${sandboxId}-layers`
const mergedVolume = (sandboxId: string) => `botyard-${sandboxId}-merged`

export function bindMount({ hostPath, sandboxPath }: Mount): Docker.MountSettings {
  return { Type: 'bind', Source: hostPath, Target: sandboxPath }
}

interface Probe {
  image: string
  labels: Record<string, string>
}

/** A container in Podman's own words, which is never started. */
async function createProbe(docker: Docker, probe: Probe, storage: object): Promise<Docker.Container> {
  const options = { ...probe, ...storage, command: ['true'], netns: { nsmode: 'none' } }
  const { Id } = await request<{ Id: string }>(docker, {
    method: 'POST',
    path: `${PODMAN_API}/containers/create`,
    options,
  })
  return docker.getContainer(Id)
}

/** Podman makes a missing folder when asked to bind it in Docker's words, and refuses when asked in its own. */
export async function requirePodmanHas(docker: Docker, { hostPath }: Mount, probe: Probe): Promise<void> {
  const mounts = [{ type: 'bind', source: hostPath, destination: '/mnt', options: ['ro'] }]
  await (await createProbe(docker, probe, { mounts })).remove({ v: true })
}

/** Podman mounts a container's volumes in no set order, so the overlay could come before its layers exist. */
export async function fillPodmanLayers(docker: Docker, sandboxId: string, probe: Probe): Promise<void> {
  const container = await createProbe(docker, probe, { volumes: [{ Name: layersVolume(sandboxId), Dest: LAYERS }] })
  const path = `${PODMAN_API}/containers/${container.id}/init`
  await request(docker, { method: 'POST', path, statusCodes: { 204: true } }).finally(() =>
    container.remove({ force: true, v: true }),
  )
}

export function layersMount(sandboxId: string): Docker.MountSettings {
  return { Type: 'volume', Source: layersVolume(sandboxId), Target: LAYERS, ReadOnly: true }
}

export function mergedMount(sandboxId: string, target: string): Docker.MountSettings {
  const VolumeOptions = { NoCopy: true } as Docker.MountSettings['VolumeOptions']
  return { Type: 'volume', Source: mergedVolume(sandboxId), Target: target, VolumeOptions }
}

/** The engine mounts the overlay as a volume, so the container needs no privilege and never holds the real folder. */
export async function createOverlay(
  docker: Docker,
  sandboxId: string,
  { hostPath }: Mount,
  Labels: Record<string, string>,
): Promise<void> {
  await docker.createVolume({ Name: layersVolume(sandboxId), Labels })
  const { Mountpoint } = await docker.getVolume(layersVolume(sandboxId)).inspect()
  // The slash keeps the end of a name such as "a,ro" from being read as an option.
  const escape = (path: string) => `${path.replace(/[\\,:]/g, '\\$&')}/`
  const options = [
    `lowerdir=${escape(hostPath)}`,
    `upperdir=${escape(`${Mountpoint}/upper`)}`,
    `workdir=${escape(`${Mountpoint}/work`)}`,
    // With these off, whatever was renamed or given a new mode is whole in the upper layer.
    'redirect_dir=off,metacopy=off,index=off',
  ]
  const DriverOpts = { type: 'overlay', device: 'overlay', o: options.join(',') }
  await docker.createVolume({ Name: mergedVolume(sandboxId), Driver: 'local', DriverOpts, Labels })
}

export async function removeOverlay(docker: Docker, sandboxId: string): Promise<void> {
  for (const name of [mergedVolume(sandboxId), layersVolume(sandboxId)]) await ifFound(docker.getVolume(name).remove())
}
