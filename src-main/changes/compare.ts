import { isUtf8 } from 'node:buffer'
import { readFile } from 'node:fs/promises'
import type { Comparison, ComparisonSide } from '../contract/changes.ts'
import type { ContentStore } from './content-store.ts'
import type { StoredChange, Version } from './manifest.ts'

export const MAX_TEXT_BYTES = 2 * 1024 * 1024

export async function compare(
  { path, before, after }: Pick<StoredChange, 'path' | 'before' | 'after'>,
  content: ContentStore,
): Promise<Comparison> {
  return { path, before: await sideOf(before, content), after: await sideOf(after, content) }
}

async function sideOf(version: Version | null, content: ContentStore): Promise<ComparisonSide | null> {
  if (!version) return null
  if (version.kind === 'symlink') return { kind: 'symlink', target: version.target }
  if (version.kind === 'directory') return { kind: 'directory', mode: version.mode }
  const file = { kind: version.kind, mode: version.mode, size: version.size }
  if (!content.has(version)) return { ...file, omitted: 'not-stored' }
  if (version.size > MAX_TEXT_BYTES) return { ...file, omitted: 'too-large' }
  const bytes = await readFile(content.fileOf(version))
  return bytes.includes(0) || !isUtf8(bytes) ? { ...file, omitted: 'binary' } : { ...file, text: bytes.toString() }
}
