import type { z } from 'zod'
import { InputError } from './errors.ts'
import { checkValue } from './schema-issues.ts'

/** Callers in plain JavaScript have no type checker, and a misspelt option must not be dropped in silence. */
export function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = checkValue(schema, value)
  if (result.issues) throw new InputError('bad-request', result.issues[0]?.message ?? '', result.issues[0]?.hint)
  return result.value
}
