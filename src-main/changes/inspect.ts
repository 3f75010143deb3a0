import type { Stats } from 'node:fs'
import { readlink } from 'node:fs/promises'
import { chunksOf, digest, type Chunks, type Digest } from './bytes.ts'
import { PERMISSION_BITS, SPECIAL_BITS, type Version } from './manifest.ts'
import { Obstacle } from './obstacle.ts'

/** What the host has at `file`, given its `lstat`. `read` may keep the content as it goes by. */
export async function inspect(
  file: string,
  stats: Stats | undefined,
  read: (chunks: Chunks) => Promise<Digest> = digest,
): Promise<Version | null> {
  if (!stats) return null
  const facts = { owner: { uid: stats.uid, gid: stats.gid }, mtimeMs: stats.mtimeMs }
  const mode = stats.mode & (PERMISSION_BITS | SPECIAL_BITS)
  if (stats.isDirectory()) return { kind: 'directory', mode, ...facts }
  if (stats.isSymbolicLink()) return { kind: 'symlink', target: await readlink(file), ...facts }
  if (stats.isFile()) return { kind: 'file', mode, ...facts, ...(await read(chunksOf(file))) }
  throw new Obstacle('In the folder it is a pipe, a socket or a device.')
}
