import { createRequire } from 'node:module'
import type { z } from 'zod'
import { shorten } from '../agent/summary.ts'
import type { Tool } from '../agent/tool.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import type { ExtensionContext, Service, ToolContext } from '../extension-api.ts'
import { settlesWithin, unlessAborted } from '../platform/async.ts'
import { EVENT_TYPES, Subscriber } from './events.ts'
import type { Register } from './modules.ts'

const MAX_RESULT = 32_000
const MAX_SUMMARY = 200

export interface AddedTool {
  name: string
  description: string
  input: z.ZodType
  parameters: Record<string, unknown>
  run(input: unknown, context: ToolContext): unknown
}

/** `mask` comes before the cut, which could leave half of a secret. */
export function toolFor(added: AddedTool, origin: Omit<ToolContext, 'signal'>, mask: (text: string) => string): Tool {
  const fit = (text: string) => shorten(mask(text), MAX_RESULT)
  return {
    ...added,
    outside: `The tool "${added.name}" of an extension`,
    summarize: (input) => `${added.name} ${mask(asText(input))}`.slice(0, MAX_SUMMARY),
    async run(input, signal) {
      try {
        signal.throwIfAborted()
        const result = await unlessAborted(Promise.resolve(added.run(input, { ...origin, signal })), signal)
        return { status: 'ok', text: fit(asText(result)) || 'Done.' }
      } catch (error) {
        signal.throwIfAborted()
        return { status: 'failed', text: fit(`${added.name} failed: ${messageOf(error)}`) }
      }
    },
  }
}

function asText(value: unknown): string {
  if (typeof value === 'string') return value
  return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? String(item) : item)) ?? ''
}

const REGISTER_SECONDS = 30

type Second<Method extends keyof ExtensionContext & `add${string}`> = Parameters<ExtensionContext[Method]>[1]

/** All that one extension adds. */
export class Additions {
  readonly tool = new Map<string, AddedTool>()
  readonly channel = new Map<string, Second<'addChannel'>>()
  readonly provider = new Map<string, Second<'addModelProvider'>>()
  readonly environment = new Map<string, Second<'addEnvironment'>>()
  readonly subscribers: Subscriber[] = []
  readonly services: Service[] = []
  readonly fragments: string[] = []
}

export type NamedKind = 'tool' | 'channel' | 'provider' | 'environment'

export interface Provided extends Pick<ExtensionContext, 'config' | 'logger' | 'dataFolder' | 'fetch'> {
  isTaken: (kind: NamedKind, name: string) => boolean
}

/** Rejects when `register` does, so that an extension adds all of its parts or none. */
export async function collect(register: Register, { isTaken, ...provided }: Provided): Promise<Additions> {
  // Handing out the bundled zod would keep all of it in the chunk that every command loads.
  const { z } = createRequire(import.meta.url)('zod') as typeof import('zod')
  const added = new Additions()
  let isOpen = true

  function demand(holds: unknown, method: string, need: string): void {
    const hint = 'See docs/reference/extensions.md for what it takes.'
    if (!isOpen) throw new InputError('bad-extension', `mb.${method} works only until register has ended.`, hint)
    if (!holds) throw new InputError('bad-extension', `mb.${method} needs ${need}.`, hint)
  }
  function claim(kind: NamedKind, method: string, name: string, action: unknown): void {
    demand(typeof name === 'string' && /^[A-Za-z][\w-]{0,63}$/.test(name), method, 'a name of letters, digits, _ and -')
    demand(typeof action === 'function', method, kind === 'tool' ? 'a run function' : 'a function after the name')
    if (!added[kind].has(name) && !isTaken(kind, name)) return
    throw new InputError('name-taken', `The ${kind} name "${name}" is taken.`, 'Give it another name.')
  }
  function addTool(
    method: string,
    tool: Omit<AddedTool, 'input' | 'parameters'>,
    schemas: () => Pick<AddedTool, 'input' | 'parameters'>,
  ) {
    claim('tool', method, tool?.name, Reflect.get(tool ?? {}, 'run'))
    demand(typeof tool.description === 'string' && tool.description.trim(), method, 'a description')
    const { name, description } = tool
    added.tool.set(name, { name, description, ...schemas(), run: (input, context) => tool.run(input, context) })
  }

  const mb: ExtensionContext = {
    ...provided,
    z,
    tool: (tool) =>
      addTool('tool', tool, () => {
        const parameters = tool.input instanceof z.ZodType ? z.toJSONSchema(tool.input, { io: 'input' }) : undefined
        demand(parameters?.type === 'object', 'tool', 'an input made with mb.z.object')
        return { input: tool.input, parameters: { ...parameters } }
      }),
    addTool: (tool) =>
      addTool('addTool', tool, () => {
        demand(tool.parameters?.type === 'object', 'addTool', 'parameters: a JSON Schema whose type is "object"')
        return { input: z.fromJSONSchema(tool.parameters), parameters: tool.parameters }
      }),
    on(type, handler) {
      demand(EVENT_TYPES.includes(type), 'on', `one of ${EVENT_TYPES.join(', ')}`)
      demand(typeof handler === 'function', 'on', 'a function after the event')
      added.subscribers.push(new Subscriber(type, (event) => handler(event as never), provided.logger))
    },
    addService(service) {
      demand(typeof service?.start === 'function' && typeof service.stop === 'function', 'addService', 'start and stop')
      added.services.push(service)
    },
    addPromptFragment(text) {
      demand(typeof text === 'string', 'addPromptFragment', 'text')
      added.fragments.push(text)
    },
    addChannel(name, open) {
      claim('channel', 'addChannel', name, open)
      added.channel.set(name, open)
    },
    addModelProvider(name, create) {
      claim('provider', 'addModelProvider', name, create)
      added.provider.set(name, create)
    },
    addEnvironment(name, create) {
      claim('environment', 'addEnvironment', name, create)
      added.environment.set(name, create)
    },
  }

  try {
    if (await settlesWithin(REGISTER_SECONDS * 1000, Promise.resolve(register(mb)))) return added
    const hint = 'Move slow work into a service, with mb.addService.'
    throw new InputError('bad-extension', `Its import and register did not end in ${REGISTER_SECONDS} seconds.`, hint)
  } finally {
    isOpen = false
  }
}
