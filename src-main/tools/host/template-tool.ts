import { z } from 'zod'
import type { Tool } from '../../agent/tool.ts'
import {
  callName,
  fillTemplate,
  parametersOf,
  showArguments,
  type Parameter,
  type Value,
} from '../../common/tool-template.ts'
import type { ToolDefinition } from '../../contract/tool-definition.ts'
import { observe, type Sandbox } from '../command-runner.ts'
import type { HostTool } from './host-tool.ts'

type Input = Record<string, Value | null | undefined>

function schemaOf({ type, description, required, choices }: Parameter) {
  const types = { string: z.string(), integer: z.int(), number: z.number(), boolean: z.boolean() }
  const schema = choices ? z.enum(choices) : types[type]
  const described = description ? schema.describe(description) : schema
  return required ? described : described.nullish()
}

/** The way that a model calls an external tool. */
export function templateTool(
  definition: ToolDefinition,
  host: HostTool,
  sandbox: Pick<Sandbox, 'progress' | 'redactor'>,
  defaultTimeoutSeconds: number,
): Tool<Input> {
  const shape = [...parametersOf(definition)].map(([name, parameter]) => [name, schemaOf(parameter)] as const)
  const timeoutSeconds = definition.timeout_seconds ?? defaultTimeoutSeconds
  return {
    name: callName(definition.name),
    description: `${definition.description ?? definition.name} (It runs on the user's computer, outside your sandbox.)`,
    input: z.strictObject(Object.fromEntries(shape)),
    outside: `The external tool "${definition.name}"`,
    summarize: (input) => `${showArguments(fillTemplate(definition, input).argv)}  # outside the sandbox`,
    refuse(input) {
      const { fault } = fillTemplate(definition, input)
      if (!fault) return undefined
      const text = `This call was not run.\nREASON: ${fault}\nALTERNATIVE: Give the value in another form.`
      return { status: 'blocked', text }
    },
    run(input, signal) {
      const { argv, fault } = fillTemplate(definition, input)
      if (fault) return Promise.resolve({ status: 'failed', text: fault })
      return observe(sandbox, timeoutSeconds, (onOutput) => host.call(argv, { timeoutSeconds, signal, onOutput }))
    },
  }
}
