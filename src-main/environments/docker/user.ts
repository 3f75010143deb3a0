import { stat } from 'node:fs/promises'
import type { Mount } from '../../agent/environment.ts'
import type { User } from '../copy/archive.ts'
import type { DockerEngine } from './connect.ts'

/** The ids under which what the bot creates belongs to the user. */
export async function sandboxUser({ rootless }: DockerEngine, mount?: Mount): Promise<User> {
  if (rootless) return { uid: 0, gid: 0 }
  // Windows has no such ids, and Docker Desktop gives shared files to whoever asks.
  const user = { uid: process.geteuid?.() ?? 1000, gid: process.getegid?.() ?? 1000 }
  if (user.uid !== 0 || !mount) return user
  // Under sudo the user is whoever owns the folder. Root without capabilities could not even write there.
  const { uid, gid } = await stat(mount.hostPath)
  return { uid, gid }
}
