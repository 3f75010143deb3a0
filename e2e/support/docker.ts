import { connectDocker } from '../../src-main/environments/docker/connect.ts'

export const skipDocker = process.env.BOTYARD_TEST_SKIP_DOCKER === '1'
export const baseImage = process.env.BOTYARD_TEST_BASE_IMAGE ?? 'debian:bookworm-slim'
export const installNetwork = process.env.BOTYARD_TEST_INSTALL_NETWORK ?? 'bridge'

export async function dockerClient() {
  return (await connectDocker()).docker
}

/** `--image` takes only local images, and a new machine has not fetched this one. */
export async function ensureBaseImage() {
  const docker = await dockerClient()
  if (
    await docker
      .getImage(baseImage)
      .inspect()
      .catch(() => undefined)
  )
    return
  const stream = await docker.pull(baseImage)
  await new Promise((resolve) => docker.modem.followProgress(stream, resolve))
}

/** The containers and volumes that a workspace has on the engine. */
export async function leftovers(workspace: string) {
  const docker = await dockerClient()
  const filters = { label: [`botyard.workspace=${workspace}`] }
  const containers = await docker.listContainers({ all: true, filters })
  const { Volumes } = await docker.listVolumes({ filters })
  return [...containers.map(({ Id }) => Id), ...(Volumes ?? []).map(({ Name }) => Name)]
}
