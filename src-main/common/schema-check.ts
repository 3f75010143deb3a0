import { closest, distance } from 'fastest-levenshtein'
import { z } from 'zod'
import { InputError } from '../contract/errors.ts'

export interface SchemaIssue {
  path: PropertyKey[]
  kind: 'unknown-key' | 'missing' | 'not-text' | 'other'
  message: string
  hint?: string
}

const typeNames: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a set of keys and values',
  record: 'a set of keys and values',
}

export function keyName(path: readonly PropertyKey[]): string {
  return path.length > 0 ? `"${z.core.toDotPath(path)}"` : 'The file'
}

/** Validates what a person wrote, and words each fault for them. Unknown keys come first: a typo explains the rest. */
export function checkValue<Value>(
  schema: z.ZodType<Value>,
  input: unknown,
): { value: Value; issues?: undefined } | { issues: SchemaIssue[] } {
  const keysBeside = new Map<string[], string[]>()
  const parsed = schema.safeParse(input, {
    reportInput: true,
    error: (issue) => {
      if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
        keysBeside.set(issue.keys, Object.keys(issue.inst.shape))
      }
      return undefined
    },
  })
  if (parsed.success) return { value: parsed.data }

  const issues = parsed.error.issues.flatMap((issue): SchemaIssue[] =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => ({
          path: [...issue.path, key],
          kind: 'unknown-key',
          message: `${keyName([...issue.path, key])} is not a known key.`,
          hint: suggest(key, keysBeside.get(issue.keys) ?? []),
        }))
      : [describe(issue)],
  )
  return { issues: issues.sort((a, b) => Number(b.kind === 'unknown-key') - Number(a.kind === 'unknown-key')) }
}

function describe(issue: z.core.$ZodIssue): SchemaIssue {
  const { path, input } = issue
  const key = keyName(path)
  if (issue.code === 'invalid_type' && path.length > 0 && (input === undefined || input === null)) {
    return {
      path,
      kind: 'missing',
      message: `${key} is ${input === null ? 'empty' : 'missing'}.`,
      hint: 'Give it a value.',
    }
  }
  if (issue.code === 'invalid_type') {
    const message = `${key} must be ${typeNames[issue.expected] ?? issue.expected}.`
    return { path, kind: issue.expected === 'string' ? 'not-text' : 'other', message }
  }
  if (issue.code === 'invalid_value') {
    const hint = suggest(typeof input === 'string' ? input : '', issue.values.map(String))
    return { path, kind: 'other', message: `${key} cannot be ${JSON.stringify(input)}.`, hint }
  }
  return { path, kind: 'other', message: `${key}: ${issue.message}.` }
}

export const FENCE_HINT = 'The lines of ``` came along from a chat or a web page. Delete them.'

const PASTING_SLIPS: [RegExp, string][] = [
  [/^\s*```/, FENCE_HINT],
  [/\u00A0/, 'This line has a no-break space, as pasted text may. Type its spaces again.'],
  [/=\s*[“”‘’„]/, 'This line has curly quotes, as pasted text may. Type its quotes again.'],
]

/** A parser's own words for these slips point at something else. */
export function pastedTextHint(text: string, line: number): string | undefined {
  return PASTING_SLIPS.find(([slip]) => slip.test(text.split('\n')[line - 1] ?? ''))?.[1]
}

/** Callers in plain JavaScript have no type checker, and a misspelt option must not be dropped in silence. */
export function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = checkValue(schema, value)
  if (result.issues) throw new InputError('bad-request', result.issues[0]?.message ?? '', result.issues[0]?.hint)
  return result.value
}

/** A hint for a name that is not among `known`: the likely one for a typo, otherwise all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const nearest = known.length > 0 ? closest(name.toLowerCase(), known) : undefined
  if (nearest !== undefined && distance(name.toLowerCase(), nearest) <= Math.max(2, name.length / 3)) {
    return `Did you mean "${nearest}"?`
  }
  const longer = known.find((candidate) => name.length > 3 && candidate.startsWith(name.toLowerCase()))
  return longer ? `Did you mean "${longer}"?` : `Use one of: ${known.join(', ')}.`
}
