import type { InteractiveShell } from '../../agent/environment.ts'
import type { TerminalSize } from '../../contract/workbench.ts'
import { readExports } from '../shell/exports.ts'
import { runOwnCommand } from '../shell/own-command.ts'
import type { Container } from './container.ts'

const FOR_A_PERSON = ['TERM=xterm-256color', String.raw`PS1=\[\e[1;34m\]\w\[\e[0m\] $ `]

/** A second shell in the container, so with the same user and limits. It starts where the first one stands. */
export async function openTerminal(
  { api, shell }: Container,
  size: TerminalSize,
  signal: AbortSignal,
): Promise<InteractiveShell> {
  const { directory, variables } = await readExports((command) => runOwnCommand(shell, command, signal))
  const exec = await api.exec({
    Cmd: ['bash', '--norc'],
    Env: [...variables.filter((variable) => !/^(TERM|PS1)=/.test(variable)), ...FOR_A_PERSON],
    WorkingDir: directory,
    Tty: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    // Docker would otherwise keep Ctrl+P for itself.
    DetachKeys: 'ctrl-^,ctrl-^,ctrl-^',
  })
  const stream = await exec.start({ hijack: true, stdin: true, Tty: true })
  stream.on('error', () => stream.destroy())
  // It fails only when the shell has ended, which the output tells.
  const resize = ({ columns, rows }: TerminalSize) => exec.resize({ w: columns, h: rows }).catch(() => {})
  await resize(size)
  return {
    output: stream.setEncoding('utf8'),
    write: (text) => void (stream.writable && stream.write(text)),
    resize: (size) => void resize(size),
  }
}
