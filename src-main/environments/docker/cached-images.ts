import { hash } from 'node:crypto'
import type Docker from 'dockerode'
import type { CachedImage } from '../../contract/ipc/settings.ts'
import { ifFound, statusOf } from './failures.ts'

export type Image = Docker.ImageInspectInfo

export const CACHE_REPOSITORY = 'botyard-cache'
export const CONTENTS_LABEL = 'botyard.contents'
/** The label names the base image, then each tool. */
export const CONTENTS_SEPARATOR = ' + '

/** Podman puts `localhost/` or a registry before a name. */
function cacheNamesOf({ RepoTags }: Image): string[] {
  return RepoTags.filter((name) =>
    name.replace(/^(localhost|docker\.io\/library)\//, '').startsWith(`${CACHE_REPOSITORY}:`),
  )
}

export function cacheTag(...inputs: unknown[]): string {
  return hash('sha256', JSON.stringify(inputs)).slice(0, 24)
}

const CONFLICT = 409

interface Layer {
  names: string[]
  contents: string
  bytes: number
  lastUsedAt: number
  createdAt: number
}

/** An image that the user built on one of ours inherits the label, but has a name of its own. */
async function ourLayers(docker: Docker): Promise<Layer[]> {
  const layers: Layer[] = []
  for (const { Id, Labels } of await docker.listImages({ filters: { label: [CONTENTS_LABEL] } })) {
    const image = await ifFound(docker.getImage(Id).inspect())
    const names = image ? cacheNamesOf(image) : []
    if (!image || names.length === 0) continue
    const contents = Labels[CONTENTS_LABEL] ?? ''
    const [lastUsedAt, createdAt] = [lastUsed(image), Date.parse(image.Created)]
    layers.push({ names, contents, bytes: image.Size, lastUsedAt, createdAt })
  }
  // Newest first, which puts each layer before the one that it is built on.
  return layers.sort((a, b) => b.createdAt - a.createdAt)
}

function grouped(layers: Layer[]): CachedImage[] {
  const images = new Map<string, CachedImage>()
  for (const { contents, bytes, lastUsedAt } of layers) {
    const [base = '', ...tools] = contents.split(CONTENTS_SEPARATOR)
    const image = images.get(contents) ?? { base, tools, bytes, lastUsedAt }
    images.set(contents, { ...image, lastUsedAt: Math.max(image.lastUsedAt, lastUsedAt) })
  }
  return [...images.values()].sort((a, b) => b.lastUsedAt - a.lastUsedAt)
}

/** One row for each base image and set of tools, however many layers it takes. */
export async function listCachedImages(docker: Docker): Promise<CachedImage[]> {
  return grouped(await ourLayers(docker))
}

/** Resolves to what was removed. An image that a container uses stays. */
export async function pruneCachedImages(docker: Docker, unusedSince: number): Promise<CachedImage[]> {
  const removed: Layer[] = []
  for (const layer of await ourLayers(docker)) {
    if (layer.lastUsedAt > unusedSince) continue
    try {
      for (const name of layer.names) await ifFound(docker.getImage(name).remove())
      removed.push(layer)
    } catch (error) {
      if (statusOf(error) !== CONFLICT) throw error
    }
  }
  return grouped(removed)
}

/** Whichever other tools it was installed with, the next run installs it again. */
export async function forgetTool(docker: Docker, tool: string): Promise<void> {
  for (const { contents, names } of await ourLayers(docker)) {
    if (!contents.split(CONTENTS_SEPARATOR).slice(1).includes(tool)) continue
    for (const name of names) await ifFound(docker.getImage(name).remove({ force: true }))
  }
}

// Pruning goes by when an image was last used. A second tag says it, since not every engine notes a tag that is given again.

const CLOSE_ENOUGH_MS = 3_600_000
const STAMP = /\.used-(\d+)$/

export function lastUsed(image: Image): number {
  const { Metadata } = image as { Metadata?: { LastTagTime?: string } }
  const stamps = cacheNamesOf(image).map((name) => Number(STAMP.exec(name)?.[1] ?? 0))
  return Math.max(Date.parse(Metadata?.LastTagTime ?? '') || 0, Date.parse(image.Created), ...stamps)
}

export async function markUsed(docker: Docker, image: Image): Promise<void> {
  const names = cacheNamesOf(image)
  const [repo = '', tag] = names.find((name) => !STAMP.test(name))?.split(':') ?? []
  if (!tag || Date.now() - lastUsed(image) <= CLOSE_ENOUGH_MS) return
  await docker.getImage(image.Id).tag({ repo, tag: `${tag}.used-${Date.now()}` })
  for (const older of names.filter((name) => STAMP.test(name))) await ifFound(docker.getImage(older).remove())
}
