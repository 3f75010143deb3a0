// Completion and hover help, read from the schema that also checks the file.
import { isNode, isPair, isScalar, parseDocument, visit } from 'yaml'
import { z } from 'zod'
import { toolDefinitionSchema } from '../../src-main/common/yaml-check.ts'

type Schema = z.core.JSONSchema.JSONSchema

const root = z.toJSONSchema(toolDefinitionSchema, { io: 'input' })
const PLACEHOLDER = '__cursor__'

interface Completion {
  label: string
  insert: string
  help?: string
}

/** An optional key is "this, or null". */
const withoutNull = (schema: Schema): Schema => ({ ...schema, ...schema.anyOf?.[0] })

/** The keys of the map at `keys`, or of each item if a list is there. */
function keysBelow(keys: string[]): Record<string, Schema> {
  let schema: Schema | undefined = root
  for (const key of keys) {
    const child = schema?.properties?.[key] as Schema | undefined
    const value = child && withoutNull(child)
    schema = (value?.items as Schema | undefined) ?? value
  }
  const entries = Object.entries(schema?.properties ?? {})
  return Object.fromEntries(entries.map(([key, child]) => [key, withoutNull(child as Schema)]))
}

export function helpFor(...keys: string[]): string | undefined {
  return keysBelow(keys.slice(0, -1))[keys.at(-1) ?? '']?.description
}

function keyAt(text: string, offset: number) {
  let found: { key: string; above: string[]; beside: string[] } | undefined
  const nameOf = (pair: unknown) => (isPair(pair) && isScalar(pair.key) ? [String(pair.key.value)] : [])
  visit(parseDocument(text), {
    Map(_key, { items }, ancestors) {
      const pair = items.find(({ key }) => isNode(key) && key.range && key.range[0] <= offset && offset <= key.range[1])
      const [key] = nameOf(pair)
      if (key !== undefined) found = { key, above: ancestors.flatMap(nameOf), beside: items.flatMap(nameOf) }
    },
  })
  return found
}

export function helpAt(text: string, offset: number): string | undefined {
  const found = keyAt(text, offset)
  return found && helpFor(...found.above, found.key)
}

export function completionsAt(text: string, offset: number): Completion[] {
  const lineStart = text.slice(0, offset).lastIndexOf('\n') + 1
  const lineEnd = `${text}\n`.indexOf('\n', offset)
  const [, lead, valueOf] = /^( *(?:- +)?)(?:(\w+): +)?\w*$/.exec(text.slice(lineStart, offset)) ?? []
  if (lead === undefined) return []

  // A half-typed line is not YAML yet, so a whole key stands in for it.
  const whole = `${text.slice(0, lineStart)}${lead}${PLACEHOLDER}:${text.slice(lineEnd)}`
  const found = keyAt(whole, lineStart + lead.length)
  if (found?.key !== PLACEHOLDER) return []
  const known = keysBelow(found.above)
  if (valueOf) return (known[valueOf]?.enum ?? []).map((value) => ({ label: String(value), insert: String(value) }))

  const hasColon = text.slice(offset, lineEnd).includes(':')
  return Object.entries(known)
    .filter(([key]) => !found.beside.includes(key))
    .map(([key, { type, description }]) => ({
      label: key,
      insert: hasColon ? key : `${key}:${type === 'array' ? '\n  - ' : ' '}`,
      help: description,
    }))
}
