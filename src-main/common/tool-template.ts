// The command through which a model calls an external tool. Free of zod, because the window's first bundle holds it.
import { ownTools } from '../contract/content.ts'

/** `{{name}}` is the way to write `{name}` itself. */
const PLACEHOLDER = /\{(\{[A-Za-z_]\w*\})\}|\{([A-Za-z_]\w*)\}/g
const INTERPRETER =
  /(^|[\\/])((ba|da|z|k|fi|a|c|tc)?sh|cmd|powershell|pwsh|python[\d.]*|node|perl|ruby|php|osascript)(\.exe)?$/i
const CODE_FOLLOWS = /^(-[a-z]*c|-[elnp]{1,3}|--eval|--print|-command|\/[ck])$/i

const TYPES: Record<string, Parameter['type']> = {
  ...{ string: 'string', str: 'string', text: 'string', integer: 'integer', int: 'integer' },
  ...{ number: 'number', float: 'number', boolean: 'boolean', bool: 'boolean' },
}

export type Value = string | number | boolean

export interface Parameter {
  type: 'string' | 'integer' | 'number' | 'boolean'
  description?: string
  required: boolean
  default?: Value
  choices?: string[]
}

export interface Templated {
  name: string
  tool_type: 'internal' | 'external'
  command?: string[] | null
  parameters?: Record<string, unknown> | null
}

const isValue = (value: unknown): value is Value => ['string', 'number', 'boolean'].includes(typeof value)
const namesIn = (argument: string) => [...argument.matchAll(PLACEHOLDER)].flatMap(([, , name]) => name ?? [])

/** Providers take only these characters in the name of a tool. */
export const callName = (name: string) => name.replace(/[^\w-]+/g, '_').slice(0, 64)

/** `parameters` is free-form, so an entry may be just a description. Nothing when its type is not known. */
function parameterFrom(declared: unknown): Parameter | undefined {
  const entry = (declared instanceof Object ? declared : { description: declared }) as Record<string, unknown>
  const typeName = entry.type ?? 'string'
  const type = typeof typeName === 'string' && Object.hasOwn(TYPES, typeName) ? TYPES[typeName] : undefined
  const fallback = isValue(entry.default) ? entry.default : undefined
  return (
    type && {
      type,
      description: typeof entry.description === 'string' ? entry.description : undefined,
      required: entry.required !== false && fallback === undefined,
      default: fallback,
      choices: Array.isArray(entry.enum) && entry.enum.length > 0 ? entry.enum.map(String) : undefined,
    }
  )
}

/** Those that the command uses. */
export function parametersOf({ command, parameters }: Templated): Map<string, Parameter> {
  const found = (command ?? []).flatMap(namesIn).flatMap((name) => {
    const parameter = parameters && Object.hasOwn(parameters, name) && parameterFrom(parameters[name])
    return parameter ? [[name, parameter] as const] : []
  })
  return new Map(found)
}

export function templateFaults(tool: Templated): { path: (string | number)[]; message: string }[] {
  const { name, tool_type, command, parameters } = tool
  if (!command?.length) return []
  if (tool_type !== 'external') {
    return [{ path: ['command'], message: 'only a tool with "tool_type: external" is called through a command' }]
  }
  const known = parametersOf(tool)
  const faults = command.flatMap((argument, index) => {
    const fault = (message: string) => [{ path: ['command', index], message }]
    const names = namesIn(argument)
    const stranger = names.find((name) => !known.has(name))
    if (index === 0 && (names.length > 0 || argument.trim() === '')) return fault('name the program itself here')
    if (stranger && parameters && Object.hasOwn(parameters, stranger)) {
      return fault(`give the parameter "${stranger}" the type string, integer, number or boolean`)
    }
    if (stranger) return fault(`declare "${stranger}" under "parameters", or write {{${stranger}}} for the text itself`)
    const isCode =
      CODE_FOLLOWS.test(command[index - 1] ?? '') &&
      INTERPRETER.test(command.slice(0, index).findLast((word) => !/^(-|\/[ck]$)/i.test(word)) ?? '')
    return names.length > 0 && isCode ? fault('a value here would run as code, so pass it as a later argument') : []
  })
  const isTaken = Object.hasOwn(ownTools, callName(name))
  return isTaken
    ? [...faults, { path: ['name'], message: 'Botyard has a tool of this name, so choose another' }]
    : faults
}

/** Each argument stays one argument. One that holds a parameter with no value is left out. */
export function fillTemplate(
  tool: Templated,
  given: Record<string, Value | null | undefined>,
): { argv: string[]; fault?: string } {
  const parameters = parametersOf(tool)
  const valueOf = (name: string) => (Object.hasOwn(given, name) ? given[name] : null) ?? parameters.get(name)?.default
  const isDeclared = (name: string) => parameters.get(name)?.choices || valueOf(name) === parameters.get(name)?.default
  const argv: string[] = []
  let fault: string | undefined
  for (const [index, argument] of (tool.command ?? []).entries()) {
    const names = namesIn(argument)
    if (names.some((name) => valueOf(name) === undefined)) continue
    const text = argument.replace(PLACEHOLDER, (_, literal?: string, name?: string) => {
      return literal ?? String(valueOf(name ?? ''))
    })
    const optionsHaveEnded = tool.command?.slice(0, index).includes('--')
    if (text.startsWith('-') && !argument.startsWith('-') && !optionsHaveEnded && !names.every(isDeclared)) {
      fault = `"${names[0]}" cannot start with "-", since the program would take it for an option.`
    }
    if (text.includes('\0')) fault = 'A value cannot hold a NUL character.'
    argv.push(text)
  }
  return { argv, fault }
}

/** For people. No shell ever reads it. */
export function showArguments(argv: readonly string[]): string {
  return argv.map((argument) => (/^[\w@%+=:,./{}-]+$/.test(argument) ? argument : JSON.stringify(argument))).join(' ')
}
