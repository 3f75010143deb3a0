// Pruning goes by when an image was last used. Docker records when it was last tagged; on Podman a second tag says it.
import type Docker from 'dockerode'
import { cacheNamesOf } from './base-image.ts'
import type { EngineFacts } from './engine-facts.ts'
import { ifFound } from './failures.ts'

const CLOSE_ENOUGH_MS = 3_600_000
const STAMP = /\.used-(\d+)$/

export function lastUsed(image: Docker.ImageInspectInfo): number {
  const { Metadata } = image as { Metadata?: { LastTagTime?: string } }
  const stamps = cacheNamesOf(image).map((name) => Number(STAMP.exec(name)?.[1] ?? 0))
  return Math.max(Date.parse(Metadata?.LastTagTime ?? '') || 0, Date.parse(image.Created), ...stamps)
}

export async function markUsed(
  { docker, facts }: { docker: Docker; facts: EngineFacts },
  image: Docker.ImageInspectInfo,
): Promise<void> {
  const names = cacheNamesOf(image)
  const [repo = '', tag] = names.find((name) => !STAMP.test(name))?.split(':') ?? []
  if (!tag || Date.now() - lastUsed(image) <= CLOSE_ENOUGH_MS) return
  await docker.getImage(image.Id).tag({ repo, tag: facts.product === 'Podman' ? `${tag}.used-${Date.now()}` : tag })
  for (const older of names.filter((name) => STAMP.test(name))) await ifFound(docker.getImage(older).remove())
}
