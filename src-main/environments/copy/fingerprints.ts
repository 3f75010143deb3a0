import { createHash } from 'node:crypto'
import { posix, sep } from 'node:path'
import type { Entry, Remains } from '../../agent/environment.ts'

/** What each path of a copied folder held, so that the bot's changes can be told from the user's. */
export type Fingerprints = [path: string, print: string, dateInSeconds?: number][]

export const fingerprint = {
  file: (mode: number, sha256: string) => `file ${(mode & 0o777).toString(8)} ${sha256}`,
  directory: (mode: number) => `directory ${(mode & 0o777).toString(8)}`,
  symlink: (target: string) => `symlink ${target}`,
}

/** Putting a seeded path back as it is on the host is a change too. */
export function withSeeded(prints: Fingerprints | undefined, planted: Set<string>): Fingerprints | undefined {
  const isSeeded = (path: string): boolean => planted.has(path) || (path !== '.' && isSeeded(posix.dirname(path)))
  return prints?.map((sent) => (isSeeded(sent[0]) ? [sent[0], 'seeded'] : sent))
}

/** Modes are left out, since not every disk keeps them. */
export function wasSent(prints?: Fingerprints): Remains['wasGiven'] {
  if (!prints) return undefined
  const sent = new Map(prints.map(([path, print]) => [path, print]))
  return (path, now) => {
    const print = sent.get(path)
    if (print === 'seeded') return true
    if (now?.kind === 'file') return print?.startsWith('file ') === true && print.endsWith(now.sha256)
    if (now?.kind === 'symlink') return print === fingerprint.symlink(now.target.replaceAll(sep, '/'))
    return print === undefined || print.startsWith('directory ')
  }
}

/** Two passes: a file's content has gone by before its fingerprint is known. */
export async function* changesIn(read: () => AsyncIterable<Entry>, before?: Fingerprints): AsyncGenerator<Entry> {
  const unseen = new Map(before?.map(([path, ...sent]) => [path, sent]))
  const touched = new Set<string>()
  for await (const entry of read()) {
    if (entry.kind === 'hardlink') touched.add(entry.target)
    const [print = 'new', date] = unseen.get(entry.path) ?? []
    // Some disks keep only every second second.
    const isRedated = Math.abs((entry.mtimeMs ?? NaN) / 1000 - (date ?? NaN)) >= 2
    if ((await fingerprintOf(entry)) !== print || isRedated) touched.add(entry.path)
    unseen.delete(entry.path)
  }
  for (const path of unseen.keys()) if (!unseen.has(posix.dirname(path))) yield { path, kind: 'absent' }
  if (touched.size === 0) return
  for await (const entry of read()) if (touched.has(entry.path)) yield entry
}

async function fingerprintOf(entry: Entry): Promise<string | undefined> {
  if (entry.kind === 'directory') return fingerprint.directory(entry.mode)
  if (entry.kind === 'symlink') return fingerprint.symlink(entry.target)
  if (entry.kind !== 'file') return undefined
  const hash = createHash('sha256')
  for await (const chunk of entry.content) hash.update(chunk as Buffer)
  return fingerprint.file(entry.mode, hash.digest('hex'))
}
