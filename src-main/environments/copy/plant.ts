import { createWriteStream } from 'node:fs'
import { mkdtemp, rm, utimes } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, posix } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Entry, FileCopy } from '../../agent/environment.ts'
import { quote } from '../../platform/escape.ts'
import { runOwnCommand } from '../shell/own-commands.ts'
import type { ShellSession } from '../shell/shell-session.ts'

export interface PlantTarget {
  shell: ShellSession
  /** Where the files wait, as `upload` names it. */
  staged: string
  /** What lies above the paths that `upload` is given. */
  root?: string
  upload(copy: FileCopy): Promise<unknown>
  signal: AbortSignal
}

/** Lays changes over a folder, and resolves to their paths. The sandbox's own shell puts them in place, so they reach no more than it can. */
export async function plant(folder: string, seed: AsyncIterable<Entry>, target: PlantTarget): Promise<Set<string>> {
  const { shell, staged, root = '', signal } = target
  const staging = await mkdtemp(join(tmpdir(), 'botyard-seed-'))
  try {
    const commands: string[] = []
    const paths = new Set<string>()
    const folderModes = new Map<string, number>()
    for await (const entry of seed) {
      paths.add(entry.path)
      if (entry.kind === 'directory') folderModes.set(entry.path, entry.mode)
      const name = String(commands.length)
      if (entry.kind === 'file') {
        await pipeline(entry.content, createWriteStream(join(staging, name)), { signal })
        if (entry.mtimeMs !== undefined) await utimes(join(staging, name), new Date(), entry.mtimeMs / 1000)
      }
      commands.push(commandFor(entry, folder, `${root}${staged}/${name}`))
    }
    // Last, and from the inside out, or a read-only folder could not be filled.
    for (const [path, mode] of [...folderModes].reverse()) commands.push(chmod(mode, quote(posix.join(folder, path))))
    await target.upload({ hostPath: staging, sandboxPath: staged })
    await runOwnCommand(shell, `(set -e\n${commands.join('\n')}\n:)`, signal)
    return paths
  } finally {
    await rm(staging, { recursive: true, force: true })
  }
}

const chmod = (mode: number, path: string) => `chmod ${(mode & 0o777).toString(8)} ${path}`

function commandFor(entry: Entry, folder: string, staged: string): string {
  const path = quote(posix.join(folder, entry.path))
  const clear = `rm -rf ${path}; mkdir -p ${quote(posix.join(folder, posix.dirname(entry.path)))}`
  switch (entry.kind) {
    case 'absent':
      return `rm -rf ${path}`
    case 'directory':
      return `[[ -d ${path} && ! -L ${path} ]] || { ${clear}; mkdir ${path}; }; chmod u+rwx ${path}`
    case 'file':
      return `${clear}; mv ${staged} ${path}; ${chmod(entry.mode, path)}`
    case 'symlink':
      return `${clear}; ln -s -- ${quote(entry.target)} ${path}`
    case 'hardlink':
      return `${clear}; ln ${quote(posix.join(folder, entry.target))} ${path}`
  }
}
