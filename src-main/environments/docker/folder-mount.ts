import { lstat, opendir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import type Docker from 'dockerode'
import type { Mount } from '../../agent/environment.ts'
import { quote } from '../../platform/escape.ts'
import { ifExists } from '../../platform/files.ts'
import type { MountMethod } from '../records.ts'
import { runOwnCommand } from '../shell/own-commands.ts'
import type { ShellSession } from '../shell/shell-session.ts'
import { PODMAN_API, request } from './client.ts'
import { ifFound } from './failures.ts'

/** Holds `upper` and `work` in the image. A new volume mounted here inherits both, with their owners. */
export const LAYERS = '/.botyard/layers'

const layersVolume = (sandboxId: string) => `botyard-${sandboxId}-layers`
const mergedVolume = (sandboxId: string) => `botyard-${sandboxId}-merged`

type Wanted = { id: string; mount: Mount; method?: MountMethod; isPodman: boolean }

interface Probe {
  image: string
  labels: Record<string, string>
}

/** A container in Podman's own words, which is never started. */
async function createProbe(docker: Docker, probe: Probe, storage: object): Promise<Docker.Container> {
  const options = { ...probe, ...storage, command: ['true'], netns: { nsmode: 'none' } }
  const path = `${PODMAN_API}/containers/create`
  return docker.getContainer((await request<{ Id: string }>(docker, { method: 'POST', path, options })).Id)
}

/** Makes what `method` needs on the engine, and resolves to the container's mounts. */
export async function prepareMounts(docker: Docker, { id, mount, method, isPodman }: Wanted, probe: Probe) {
  if (method === 'bind') {
    // Podman makes a missing folder when asked to bind it in Docker's words, and refuses when asked in its own.
    const mounts = [{ type: 'bind', source: mount.hostPath, destination: '/mnt', options: ['ro'] }]
    if (isPodman) await (await createProbe(docker, probe, { mounts })).remove({ v: true })
    return [{ Type: 'bind' as const, Source: mount.hostPath, Target: mount.sandboxPath }]
  }
  if (method !== 'overlay') return []
  await createOverlay(docker, id, mount, probe.labels)
  if (isPodman) {
    // It mounts a container's volumes in no set order, so the overlay could come before its layers exist.
    const container = await createProbe(docker, probe, { volumes: [{ Name: layersVolume(id), Dest: LAYERS }] })
    const init = { method: 'POST', path: `${PODMAN_API}/containers/${container.id}/init`, statusCodes: { 204: true } }
    await request(docker, init).finally(() => container.remove({ force: true, v: true }))
  }
  return [layersMount(id), mergedMount(id, mount.sandboxPath)]
}

export function layersMount(sandboxId: string): Docker.MountSettings {
  return { Type: 'volume', Source: layersVolume(sandboxId), Target: LAYERS, ReadOnly: true }
}

export function mergedMount(sandboxId: string, target: string): Docker.MountSettings {
  const VolumeOptions = { NoCopy: true } as Docker.MountSettings['VolumeOptions']
  return { Type: 'volume', Source: mergedVolume(sandboxId), Target: target, VolumeOptions }
}

/** The engine mounts the overlay as a volume, so the container needs no privilege and never holds the real folder. */
async function createOverlay(docker: Docker, sandboxId: string, { hostPath }: Mount, Labels: Probe['labels']) {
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

/**
 * A socket may be forwarded from a machine that has its own folder at the same path, even a checkout of the same
 * project. So one entry must be there with the same time of change.
 */
export async function showsFolder(shell: ShellSession, mount: Mount, signal: AbortSignal): Promise<boolean> {
  const ask = (command: string) => runOwnCommand(shell, `${command} 2>/dev/null || :`, signal)
  const name = await anyEntryOf(mount.hostPath)
  // An overlay's top has the times of its upper layer.
  if (!name && mount.access !== 'read-write') return (await ask(`ls -A ${quote(mount.sandboxPath)}`)) === ''

  const changedAt = async () => Math.floor(((await ifExists(lstat(join(mount.hostPath, name))))?.mtimeMs ?? NaN) / 1000)
  const before = await changedAt()
  const seen = parseInt(await ask(`stat -c %Y ${quote(posix.join(mount.sandboxPath, name))}`))
  return seen === before || seen === (await changedAt())
}

async function anyEntryOf(folder: string): Promise<string> {
  for await (const entry of await opendir(folder, { bufferSize: 1 })) return entry.name
  return ''
}
