import { orUndefined } from '../contract/errors.ts'

interface Schema {
  type?: string | string[]
  anyOf?: Schema[]
  oneOf?: Schema[]
  items?: Schema
  properties?: Record<string, Schema>
  required?: string[]
}

const NOTHINGS: unknown[] = [null, '', 'null', 'None']

function typeOf(value: unknown): string {
  if (value === null || Array.isArray(value)) return value ? 'array' : 'null'
  return Number.isInteger(value) ? 'integer' : typeof value
}

/** One for each type that the schema allows. */
function branchesOf(schema: Schema): Schema[] {
  const choices = schema.anyOf ?? schema.oneOf
  return choices?.flatMap(branchesOf) ?? [schema.type].flat().map((type) => ({ ...schema, type }))
}

const fitting = (value: unknown, branches: Schema[]) =>
  branches.filter(({ type }) => !type || type === typeOf(value) || (type === 'number' && typeof value === type))

/** What a value of the wrong type can only have meant, the likeliest first. */
function readingsOf(value: unknown): unknown[] {
  // A fraction or a very large number may have lost digits already.
  if (typeof value !== 'string')
    return value === null ? [] : [...(Number.isSafeInteger(value) ? [JSON.stringify(value)] : []), [value]]
  const parsed = orUndefined((): unknown => JSON.parse(value.replace(/^(True|False)$/, (word) => word.toLowerCase())))
  const isRounded = Number.isInteger(parsed) && !Number.isSafeInteger(parsed)
  // A list that does not parse is a mistake, and not a list of one.
  const isOneItem = !/^\s*($|\[\s*["'{]|\[.*\]\s*$)/s.test(value)
  const item = typeof parsed === 'string' ? parsed : value
  return [...(parsed === undefined || isRounded ? [] : [parsed]), ...(isOneItem ? [[item]] : [])]
}

/** Small models send "30" for 30, and a list as its JSON. A value that the schema allows is never changed. */
export function coerce(given: unknown, schema: Schema): unknown {
  const branches = branchesOf(Object(schema) as Schema)
  const found = [given, ...readingsOf(given)].find((reading) => fitting(reading, branches).length > 0)
  const value = found === undefined ? given : found
  const [only, other] = fitting(value, branches)
  if (!only || other || typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((item) => coerce(item, only.items ?? {}))
  const entries = Object.entries(value).flatMap(([key, item]: [string, unknown]) => {
    const property = only.properties && Object.hasOwn(only.properties, key) ? only.properties[key] : undefined
    if (!property) return [[key, item]]
    const isNothing = NOTHINGS.includes(item) && fitting(item, branchesOf(property)).length === 0
    return isNothing && !only.required?.includes(key) ? [] : [[key, coerce(item, property)]]
  })
  return Object.fromEntries(entries as [string, unknown][])
}
