import { z } from 'zod'
import { checkCommand } from '../agent/guard/guard.ts'
import type { Tool } from '../agent/tool.ts'
import type { GuardRule } from '../contract/guard-rules.ts'
import { secondsSchema } from '../contract/settings.ts'
import { observe, type Sandbox } from './command-runner.ts'

const input = z.object({
  command: z.string().describe('A bash command or script.'),
  timeout_seconds: secondsSchema.nullish().describe('Give more time to a command that you expect to be slow.'),
})

export interface ShellSettings {
  defaultTimeoutSeconds: number
  guardOff: readonly GuardRule[]
}

export function shellTool(
  sandbox: Sandbox,
  { defaultTimeoutSeconds, guardOff }: ShellSettings,
): Tool<z.infer<typeof input>> {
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
