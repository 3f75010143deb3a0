import { randomUUID } from 'node:crypto'
import Docker from 'dockerode'
import { pack } from 'tar-stream'
import { testBaseImage } from './test-workspace.ts'

const docker = new Docker()

/** Other tests share the engine, so a run's containers are known by their folder. */
export async function containersUsing(folder: string) {
  const containers = await docker.listContainers({ all: true })
  const { Volumes } = await docker.listVolumes()
  const overlays = (Volumes ?? []).filter(({ Options }) => Options?.o?.includes(folder)).map(({ Name }) => Name)
  return containers.filter(({ Mounts }) =>
    Mounts.some(({ Source, Name }) => Source.endsWith(folder) || overlays.includes(Name)),
  )
}

/** Whether a sandbox has been built on the tests' base image. */
export async function isBaseImageUsed() {
  const images = await docker.listImages({ filters: { label: [`botyard.contents=Default image on ${testBaseImage}`] } })
  return images.length > 0
}

/** A base image that nothing is cached for, so a run builds and installs as it does for a new user. */
export async function createUnusedBaseImage() {
  const id = randomUUID()
  const name = `botyard-test-unused:${id}`
  const label = `botyard-test-unused=${id}`
  const context = pack()
  context.entry({ name: 'Dockerfile' }, `FROM ${testBaseImage}\nLABEL ${label}\n`)
  context.finalize()
  const progress = await docker.buildImage(context, { t: name })
  await new Promise((resolve, reject) =>
    docker.modem.followProgress(progress, (error, log) => (error ? reject(error) : resolve(log))),
  )

  /** Images built on it inherit the label, and each must go before its parent. */
  async function remove() {
    const list = () => docker.listImages({ all: true, filters: { label: [label] } })
    for (let images = await list(); images.length > 0; images = await list()) {
      const leaf = images.find(({ Id }) => !images.some(({ ParentId }) => ParentId === Id))
      await docker.getImage(leaf.Id).remove({ force: true, noprune: true })
    }
  }
  return { name, remove }
}
