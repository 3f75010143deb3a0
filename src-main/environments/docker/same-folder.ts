import { lstat, opendir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import type { Mount } from '../../agent/environment.ts'
import { ifExists } from '../../platform/files.ts'
import { runOwnCommand } from '../shell/own-command.ts'
import { quote } from '../shell/scripts.ts'
import type { ShellSession } from '../shell/shell-session.ts'

/**
 * A socket may be forwarded from a machine that has its own folder at the same path, even a checkout of the same
 * project. So one entry must be there with the same time of change.
 */
export async function showsFolder(shell: ShellSession, mount: Mount, signal: AbortSignal): Promise<boolean> {
  const ask = (command: string) => runOwnCommand(shell, `${command} 2>/dev/null || :`, signal)
  const name = await anyEntryOf(mount.hostPath)
  // An overlay's top has the times of its upper layer.
  if (!name && mount.access !== 'read-write') return (await ask(`ls -A ${quote(mount.sandboxPath)}`)) === ''

  const changedAt = async () => Math.floor(((await ifExists(lstat(join(mount.hostPath, name))))?.mtimeMs ?? NaN) / 1000)
  const before = await changedAt()
  const seen = parseInt(await ask(`stat -c %Y ${quote(posix.join(mount.sandboxPath, name))}`))
  return seen === before || seen === (await changedAt())
}

async function anyEntryOf(folder: string): Promise<string> {
  for await (const entry of await opendir(folder, { bufferSize: 1 })) return entry.name
  return ''
}
