import { Bash, defineCommand, getCommandNames, type BashOptions, type Command, type CommandContext } from 'just-bash'
import { messageOf } from '../../contract/errors.ts'
import { endCommands } from './commands/ends.ts'
import { fileCommands } from './commands/files.ts'
import { decodeAfterReads, decodeCommand } from './commands/read.ts'
import { textCommands } from './commands/text.ts'
import { transferCommands } from './commands/transfer.ts'
import type { FileTree } from './file-tree.ts'
import { CHECKPOINT, makeLive } from './live-script.ts'
import { toBytes } from './lossless-text.ts'
import { MAX_DATA_BYTES, type ShellState } from './protocol.ts'
import { SandboxFs } from './sandbox-fs.ts'

const MANY = 1e12
const SHELL_OWN = /^([^A-Za-z_].*|_|PWD|IFS|OPTIND|SHELLOPTS|BASHOPTS|OSTYPE|MACHTYPE|HOSTTYPE|HOSTNAME)$/

/** The timeout bounds the work and the worker bounds the memory, so counts that would stop honest work are lifted. */
const executionLimits: BashOptions['executionLimits'] = {
  maxExecutionTimeMs: Infinity,
  maxCommandCount: MANY,
  maxWorkUnits: MANY,
  maxInputBytes: MANY,
  maxAwkIterations: MANY,
  maxSedIterations: MANY,
  maxJqIterations: MANY,
  // Also the number of lines that `yes` prints.
  maxLoopIterations: 1_000_000,
  maxArrayElements: 10_000_000,
  maxStringLength: MAX_DATA_BYTES,
}

export interface Listener {
  show: (bytes: Uint8Array) => void
  keep: (state: ShellState) => void
}

/** Runs each command in a new just-bash, so that nothing but the state handed in can affect it. */
export class Interpreter {
  private readonly fs: SandboxFs
  private readonly commands: Command[]

  constructor(
    private readonly tree: FileTree,
    private readonly listener: Listener,
  ) {
    this.fs = new SandboxFs(tree, listener.show)
    const checkpoint = defineCommand(CHECKPOINT, ([status = '0'], context) => {
      listener.keep(stateOf(context))
      return Promise.resolve({ stdout: '', stderr: '', exitCode: Number(status) })
    })
    const mended = [fileCommands, transferCommands(tree), endCommands(tree), textCommands(tree)].flat()
    this.commands = [checkpoint, ...mended, decodeCommand]
  }

  async run(command: string, { directory, exported, unexported }: ShellState): Promise<number> {
    const { fs, commands: customCommands, listener } = this
    try {
      await this.listCommands()
      const bash = new Bash({ fs, cwd: directory, env: exported, customCommands, executionLimits })
      // This private step guesses that text such as "é" is bytes, and so damages the output of `bash -c` and xargs.
      Object.assign(bash, { logResult: (result: unknown) => result })
      let isOutermost = true
      bash.registerTransformPlugin({
        name: 'live',
        // It is also called for `bash -c`, xargs and the like, whose output and state are not ours to take.
        transform: ({ ast }) => {
          const script = isOutermost ? makeLive(ast, command) : ast
          isOutermost = false
          decodeAfterReads(script)
          return { ast: script }
        },
      })
      const { stdout, stderr, exitCode } = await bash.exec(command, {
        env: { ...unexported, OLDPWD: exported.OLDPWD ?? directory },
        rawScript: true,
      })
      listener.show(toBytes(stdout))
      listener.show(toBytes(stderr))
      return exitCode
    } catch (error) {
      listener.show(toBytes(`bash: ${messageOf(error)}\n`))
      return 1
    }
  }

  /** just-bash finds a command by its file on the PATH. They are made anew if the bot has removed them. */
  private async listCommands(): Promise<void> {
    const { fs, tree } = this
    if (await fs.exists(`/usr/bin/${CHECKPOINT}`)) return
    tree.makeFolders('/usr/bin')
    if (!(await fs.exists('/bin'))) await fs.symlink('usr/bin', '/bin')
    for (const name of [...getCommandNames(), ...this.commands.map(({ name }) => name).reverse()]) {
      await fs.writeFile(`/usr/bin/${name}`, `#!/bin/bash\n/usr/bin/${name} "$@"\n`)
      await fs.chmod(`/usr/bin/${name}`, 0o755)
    }
  }
}

function stateOf({ cwd, env, exportedEnv = {} }: CommandContext): ShellState {
  const variables = [...env].filter(([name]) => !SHELL_OWN.test(name))
  return {
    directory: cwd,
    exported: Object.fromEntries(variables.filter(([name]) => Object.hasOwn(exportedEnv, name))),
    unexported: Object.fromEntries(variables.filter(([name]) => !Object.hasOwn(exportedEnv, name))),
  }
}
