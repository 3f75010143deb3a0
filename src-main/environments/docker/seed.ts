import { createWriteStream } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, posix } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Entry } from '../../agent/environment.ts'
import { runOwnCommand } from '../shell/own-command.ts'
import { quote } from '../shell/scripts.ts'
import { upload } from './archive.ts'
import type { Container } from './container.ts'
import type { User } from './user.ts'

const STAGED = '/.botyard/seed'

/** Lays earlier changes over the folder. The sandbox's own shell puts them in place, so they reach no more than it can. */
export async function plant(
  container: Container,
  seed: AsyncIterable<Entry>,
  { folder, user, signal }: { folder: string; user: User; signal: AbortSignal },
): Promise<void> {
  const staging = await mkdtemp(join(tmpdir(), 'botyard-seed-'))
  try {
    const commands: string[] = []
    for await (const entry of seed) {
      const name = String(commands.length)
      if (entry.kind === 'file') await pipeline(entry.content, createWriteStream(join(staging, name)), { signal })
      commands.push(commandFor(entry, folder, `${STAGED}/${name}`))
    }
    await upload(container.api, { hostPath: staging, sandboxPath: STAGED }, user, signal)
    await runOwnCommand(container.shell, `(set -e\n${commands.join('\n')}\n:)`, signal)
  } finally {
    await rm(staging, { recursive: true, force: true })
  }
}

function commandFor(entry: Entry, folder: string, staged: string): string {
  const path = quote(posix.join(folder, entry.path))
  const clear = `rm -rf ${path}; mkdir -p ${quote(posix.join(folder, posix.dirname(entry.path)))}`
  const setMode = (mode: number) => `chmod ${(mode & 0o777).toString(8)} ${path}`
  switch (entry.kind) {
    case 'absent':
      return `rm -rf ${path}`
    case 'directory':
      return `[[ -d ${path} && ! -L ${path} ]] || { ${clear}; mkdir ${path}; }; ${setMode(entry.mode)}`
    case 'file':
      return `${clear}; mv ${staged} ${path}; ${setMode(entry.mode)}`
    case 'symlink':
      return `${clear}; ln -s -- ${quote(entry.target)} ${path}`
    case 'hardlink':
      return `${clear}; ln ${quote(posix.join(folder, entry.target))} ${path}`
  }
}
