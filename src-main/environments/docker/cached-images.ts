import type Docker from 'dockerode'
import type { CachedImage } from '../../contract/sandbox-state.ts'
import { cacheNamesOf, CONTENTS_LABEL, CONTENTS_SEPARATOR } from './base-image.ts'
import { ifFound, statusOf } from './failures.ts'
import { lastUsed } from './last-used.ts'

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
    layers.push({
      names,
      contents,
      bytes: image.Size,
      lastUsedAt: lastUsed(image),
      createdAt: Date.parse(image.Created),
    })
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
