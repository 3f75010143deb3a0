import type { SyntaxNode } from 'unbash'
import { describeError, Failure, Jump, Refusal, unsupported } from '../failures.ts'
import type { FileTree } from '../file-tree.ts'
import { fsError } from '../fs-error.ts'
import { toBytes } from '../lossless-text.ts'
import { DEVICES, openFile, type Stream } from '../streams.ts'
import type { OpenMode } from '../volume.ts'
import { Variables } from './variables.ts'

/** What expansions and commands need of the parts above them. */
export interface Launcher {
  /** Runs a script's text, or a part of one. */
  run(shell: Shell, script: string | SyntaxNode): number
  /** Runs a program or a script's file, never a function. */
  launch(shell: Shell, words: string[]): number
  /** The path at which `launch` would find it. */
  locate(shell: Shell, name: string): string | undefined
}

/** The whole app shares the host's descriptors. */
const MAX_OPEN = 4096
const STANDARD = ['/dev/stdin', '/dev/stdout', '/dev/stderr']

/** All that a subshell has a copy of. */
export class Shell {
  variables = new Variables()
  functions = new Map<string, SyntaxNode>()
  /** Replaced and never changed, since subshells share it. */
  exportedFunctions: ReadonlySet<string> = new Set()
  /** The names of those of `set -o` and `shopt` that are on. */
  options = new Set<string>()
  streams = new Map<number, Stream>()
  /** Those that `exec` opened, which last as long as this shell. */
  readonly opened = new Set<Stream>()
  /** `$0`, `$1` and so on. */
  args = ['bash']
  status = 0
  /** The status of the last command substitution, which is that of an assignment. */
  substituted?: number
  /** In a condition, where `set -e` does not apply. */
  isTested = false
  loops = 0
  onExit?: string
  /** Called where the state is worth keeping, in case the worker is ended. A subshell has none. */
  checkpoint?: () => void

  /** `directory` is as `cd` was told, with its links. */
  constructor(
    readonly tree: FileTree,
    readonly launcher: Launcher,
    public directory: string,
  ) {}

  /** Whether a character may be of several bytes. No other locale than these two exists, here or in Docker. */
  get isUtf8(): boolean {
    const locale = ['LC_ALL', 'LC_CTYPE', 'LANG'].map((name) => this.variables.get(name)).find(Boolean)
    return /^C\.utf-?8$/i.test(locale ?? '')
  }

  inChild(action: (child: Shell) => number): number {
    const { tree, launcher, directory, args, status, isTested, exportedFunctions } = this
    const child = Object.assign(new Shell(tree, launcher, directory), { args, status, isTested, exportedFunctions })
    child.variables = new Variables(this.variables)
    ;[child.functions, child.options, child.streams] = [
      new Map(this.functions),
      new Set(this.options),
      new Map(this.streams),
    ]
    return child.toEnd(() => action(child))
  }

  /** Runs all that this shell is to do, and then its trap. */
  toEnd(action: () => number): number {
    const attempt = (step: () => number) => {
      try {
        return step()
      } catch (error) {
        if (error instanceof Refusal) throw error
        if (error instanceof Jump) return error.count
        this.warn(describeError(error))
        return error instanceof Failure ? error.status : 1
      }
    }
    try {
      const status = (this.status = attempt(action))
      const { onExit } = this
      this.onExit = undefined
      return onExit ? attempt(() => (this.launcher.run(this, onExit), status)) : status
    } finally {
      for (const stream of this.opened) stream.close()
      this.opened.clear()
    }
  }

  stream(number: number): Stream {
    const stream = this.streams.get(number)
    if (!stream) throw fsError('EBADF', String(number))
    return stream
  }

  warn(message: string, from = 'bash'): void {
    this.streams.get(2)?.write(toBytes(`${from}: ${message}\n`))
  }

  /** Left as it is typed, since the tree follows `..` after a link as the system does. An empty name is no file. */
  pathOf(name: string): string {
    return name === '' ? '/dev/null/none' : name.startsWith('/') ? name : `${this.directory}/${name}`
  }

  deviceAt(path: string): Stream | undefined {
    const number = STANDARD.includes(path) ? STANDARD.indexOf(path) : Number(/^\/dev\/fd\/(\d+)$/.exec(path)?.[1])
    return this.streams.get(number) ?? DEVICES.get(path)
  }

  /** A real file is added to `opened`, for the caller to close. */
  open(name: string, how: OpenMode, opened: Set<Stream>): Stream {
    const special = this.deviceAt(this.pathOf(name))
    if (special) return special
    if (opened.size >= MAX_OPEN) throw unsupported(`Opening more than ${MAX_OPEN} files in this way`)
    try {
      const stream = openFile(this.tree, this.pathOf(name), how)
      opened.add(stream)
      return stream
    } catch (error) {
      throw Object.assign(error as Error, { sandboxPath: name })
    }
  }
}
