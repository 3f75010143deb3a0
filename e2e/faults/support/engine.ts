import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import Docker from 'dockerode'
import { root } from '../../../scripts/setup/shell.js'

function ownFolder(): string {
  const folder = process.env.BOTYARD_TEST_ENGINE
  if (folder && process.env.DOCKER_HOST === `unix://${folder}/docker.sock`) return folder
  throw new Error('This test needs a Docker engine of its own. Run it with "npm run test:faults".')
}

export const controlEngine = (verb: 'start' | 'stop') =>
  promisify(execFile)(join(root, 'scripts/private-docker.sh'), [verb, ownFolder()])

/** Every container and volume, with a label or without. */
export async function allOnEngine() {
  const docker = new Docker({ socketPath: join(ownFolder(), 'docker.sock') })
  const [containers, { Volumes }] = await Promise.all([docker.listContainers({ all: true }), docker.listVolumes()])
  return [...containers.map(({ Id }) => Id), ...(Volumes ?? []).map(({ Name }) => Name)].sort()
}
