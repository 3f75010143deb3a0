import { isDeepStrictEqual } from 'node:util'
import { launcher } from './bash/interpreter.ts'
import { startWith } from './bash/launch.ts'
import { Shell } from './bash/shell.ts'
import { Refusal } from './failures.ts'
import type { FileTree } from './file-tree.ts'
import { toBytes, toText } from './lossless-text.ts'
import type { ShellState } from './protocol.ts'
import { device } from './streams.ts'

export interface Listener {
  show: (bytes: Uint8Array) => void
  keep: (state: ShellState) => void
}

/** One shell for all the commands that a worker is given. */
export class Session {
  private shell?: Shell
  private state?: ShellState

  constructor(
    private readonly tree: FileTree,
    private readonly listener: Listener,
  ) {}

  run(command: string, state: ShellState): number {
    const shell = this.shell && isDeepStrictEqual(state, this.state) ? this.shell : this.shellFrom(state)
    const terminal = device(undefined, this.listener.show)
    shell.streams = new Map([device(), terminal, terminal].entries())
    for (const option of ['errexit', 'nounset', 'xtrace']) shell.options.delete(option)
    try {
      return shell.toEnd(() => launcher.run(shell, toText(toBytes(command))))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      terminal.write(toBytes(`${error.from ?? 'bash'}: ${error.message}\n`))
      shell.onExit = undefined
      return (shell.status = 2)
    } finally {
      shell.checkpoint?.()
    }
  }

  private shellFrom(state: ShellState): Shell {
    const shell = new Shell(this.tree, launcher, state.directory)
    startWith(shell, state.exported, state.unexported)
    shell.checkpoint = () => {
      const { directory, variables } = shell
      const { _, ...unexported } = variables.plain(false)
      const now = { directory, exported: variables.plain(true), unexported }
      if (!isDeepStrictEqual(now, this.state)) this.listener.keep((this.state = now))
    }
    return (this.shell = shell)
  }
}
