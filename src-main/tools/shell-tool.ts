import { parseArgs } from 'node:util'
import { z } from 'zod'
import { actionsOf } from '../agent/guard/actions.ts'
import { checkCommand } from '../agent/guard/guard.ts'
import { unknownText } from '../agent/guard/words.ts'
import type { Tool } from '../agent/tool.ts'
import { messageOf } from '../contract/errors.ts'
import { secondsSchema, type GuardRule } from '../contract/settings.ts'
import { observe, type Sandbox } from './command-runner.ts'

const input = z.object({
  command: z.string().describe('A bash command or script.'),
  timeout_seconds: secondsSchema.nullish().describe('Give more time to a command that you expect to be slow.'),
})
type Input = z.infer<typeof input>

export function shellTool(sandbox: Sandbox, defaultTimeoutSeconds: number, guardOff?: GuardRule[]): Tool<Input> {
  return {
    name: 'shell',
    description:
      'Runs a command in bash and returns its output. The directory and exported variables carry over between calls. ' +
      `A command is ended after ${defaultTimeoutSeconds} seconds unless you allow more. Long output loses its middle.`,
    input,
    summarize: ({ command }) => command,
    refuse({ command }) {
      const refusal = checkCommand(command, guardOff)
      if (!refusal) return undefined
      const text = `This command was not run.\nREASON: ${refusal.reason}\nALTERNATIVE: ${refusal.alternative}`
      return { status: 'blocked', text }
    },
    run({ command, timeout_seconds }, signal) {
      const timeoutSeconds = timeout_seconds ?? defaultTimeoutSeconds
      const { environment } = sandbox
      return observe(sandbox, timeoutSeconds, (onOutput) =>
        environment.execute(command, { timeoutSeconds, signal, onOutput }),
      )
    },
  }
}

const text = { type: 'string' } as const
const options = { old: text, new: text, line: text, text, start: text, end: text }

/** Prompts and models that were written for Microbots send `memory view /memories` as a shell command. */
export function withMemoryCommand<Input extends { command: string }>(shell: Tool<Input>, memory: Tool): Tool<Input> {
  /** Nothing for a command that is the shell's own. */
  function callIn(command: string): unknown {
    const [first, ...others] = /^\s*memory\s/.test(command) ? actionsOf(command) : []
    if (first?.type !== 'run') return undefined
    if (others.length > 0 || first.args.some((word) => word.includes(unknownText))) {
      throw new Error('It takes no pipe, variable or second command. Put text in single quotes.')
    }
    return memory.input.parse(inputFrom(first.args))
  }

  return {
    ...shell,
    async run(input, signal) {
      let call: unknown
      try {
        call = callIn(input.command)
      } catch (error) {
        const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)
        return { status: 'failed', text: `memory: ${cause}\nYou can also call the tool "memory".` }
      }
      return call ? memory.run(call, signal) : shell.run(input, signal)
    },
  }
}

function inputFrom([command, path, ...rest]: readonly string[]) {
  // A note may well start with a dash.
  if (command === 'create') return { command, path, file_text: rest.length > 0 ? rest.join(' ') : undefined }
  if (command === 'rename') return { command, old_path: path, new_path: rest[0] }
  const { values } = parseArgs({ args: rest, options, strict: false })
  const { old: old_str, new: new_str, text: insert_text, line, start = 1, end = -1 } = values
  const insert_line = line === undefined ? undefined : Number(line)
  return { command, path, old_str, new_str, insert_text, insert_line, view_range: [Number(start), Number(end)] }
}
