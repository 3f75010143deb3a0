import type { Entry } from '../agent/environment.ts'
import type { Skipped } from '../contract/changes.ts'
import { digest, type ContentStore } from './content-store.ts'
import { PERMISSION_BITS, type Maybe, type Version } from './manifest.ts'
import { parentsOf, pathProblem } from './paths.ts'

/** The part of the folder that a sandbox reported, checked to be a tree that could exist. */
export interface BotTree {
  versions: Map<string, Version>
  /** Nothing at or below these is left, except what `versions` has. */
  cleared: Set<string>
  skipped: Skipped[]
}

export async function readBotTree(entries: AsyncIterable<Entry>, content: ContentStore): Promise<BotTree> {
  const versions = new Map<string, Version>()
  const arrivedAt = new Map<string, number>()
  const clearedAt = new Map<string, number>()
  const skipped: Skipped[] = []

  let position = 0
  for await (const entry of entries) {
    const { path } = entry
    const reason = pathProblem(path) ?? linkProblem(entry, versions)
    if (reason) {
      skipped.push({ path, reason })
      if (entry.kind === 'file') await digest(entry.content)
      continue
    }
    arrivedAt.set(path, ++position)
    if (entry.kind !== 'directory') clearedAt.set(path, position)
    const version = await versionOf(entry, versions, content)
    if (version) versions.set(path, version)
    else versions.delete(path)
  }

  for (const [path, arrival] of arrivedAt) {
    if (parentsOf(path).some((parent) => (clearedAt.get(parent) ?? 0) > arrival)) versions.delete(path)
  }
  for (const path of versions.keys()) {
    const blocker = parentsOf(path).find((parent) => (versions.get(parent)?.kind ?? 'directory') !== 'directory')
    if (!blocker) continue
    versions.delete(path)
    skipped.push({ path, reason: `${blocker} is not a folder.` })
  }
  return { versions, cleared: new Set(clearedAt.keys()), skipped }
}

function linkProblem(entry: Entry, versions: Map<string, Version>): string | undefined {
  if (entry.kind === 'hardlink' && (versions.get(entry.target)?.kind ?? 'directory') === 'directory') {
    return 'It is a hard link to a file that was not kept.'
  }
  if (entry.kind === 'symlink' && (entry.target === '' || entry.target.includes('\0'))) {
    return 'It is a link without a valid target.'
  }
  return undefined
}

async function versionOf(entry: Entry, versions: BotTree['versions'], content: ContentStore): Promise<Maybe> {
  const { mtimeMs } = entry
  switch (entry.kind) {
    case 'file':
      return { kind: 'file', mode: entry.mode & PERMISSION_BITS, mtimeMs, ...(await content.add(entry.content)) }
    case 'hardlink':
      return versions.get(entry.target)
    case 'symlink':
      return { kind: 'symlink', target: entry.target, mtimeMs }
    case 'directory':
      return { kind: 'directory', mode: entry.mode & PERMISSION_BITS, mtimeMs }
    case 'absent':
      return undefined
  }
}
