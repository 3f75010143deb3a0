import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document, type YAMLError } from 'yaml'
import type { z } from 'zod'
import { InputError } from '../contract/errors.ts'
import { toolKeysSchema } from '../contract/tool-definition.ts'
import { checkValue, pastedTextHint, type SchemaIssue } from './schema-check.ts'
import { templateFaults } from './tool-template.ts'

export interface YamlProblem {
  line: number
  column: number
  message: string
  hint?: string
  /** Of the key or item at fault. A slip in syntax has none. */
  path?: PropertyKey[]
}

export type YamlCheck<Value> =
  { value: Value; keys: string[]; problems?: undefined } | { problems: [YamlProblem, ...YamlProblem[]] }

const QUOTE_IT = 'Put the whole value in quotes, or write it on the lines after a "|".'

const syntaxHints: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BLOCK_AS_IMPLICIT_KEY: `A colon followed by a space starts a key. ${QUOTE_IT}`,
  DUPLICATE_KEY: 'Keep one of the two.',
  BAD_DQ_ESCAPE: 'A backslash is special between double quotes. Use single quotes.',
  MULTIPLE_DOCS: 'Keep one definition in each file.',
}

export function checkYaml<Value>(text: string, schema: z.ZodType<Value>): YamlCheck<Value> {
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { lineCounter, prettyErrors: false })
  const at = (offset: number, message: string, hint?: string): YamlProblem => {
    const { line, col } = lineCounter.linePos(offset)
    return { line, column: col, message, hint }
  }

  // One slip in syntax sets off more errors below it, and those only mislead.
  const [syntax] = document.errors
  if (syntax) {
    const usual = syntaxHints[syntax.code] ?? 'Check the indentation and the quotes on this line.'
    const hint = pastedTextHint(text, lineCounter.linePos(syntax.pos[0]).line) ?? usual
    return { problems: [at(syntax.pos[0], `${syntax.message}.`, hint)] }
  }

  let data: unknown
  try {
    data = document.toJS() ?? {}
  } catch (error) {
    const message = `An alias (*name) cannot be expanded: ${(error as Error).message}.`
    return { problems: [at(Math.max(text.search(/(?<=[\s[])\*/), 0), message, `Write the value out. ${QUOTE_IT}`)] }
  }

  let checked = checkValue(schema, data)
  if (checked.issues?.filter((issue) => keepAsTyped(document, issue)).length)
    checked = checkValue(schema, document.toJS())
  if (!checked.issues) return { value: checked.value, keys: Object.keys(data as object) }

  const problems = checked.issues.map((issue) => ({
    ...at(offsetOf(document, issue.path), issue.message, hintFor(issue, document.getIn(issue.path, true))),
    path: issue.path,
  }))
  return { problems: problems as [YamlProblem, ...YamlProblem[]] }
}

/** `linesAbove` counts the lines of the file before the YAML starts. */
export function yamlError(file: string, [first, ...more]: [YamlProblem, ...YamlProblem[]], linesAbove = 0): InputError {
  const others = more.length > 0 ? ` (and ${more.length} more)` : ''
  return new InputError('invalid-file', `${file}:${first.line + linesAbove}: ${first.message}${others}`, first.hint)
}

/** YAML reads `true` and `1.10` as values; where text belongs, the writer meant the characters. */
function keepAsTyped(document: Document, { kind, path }: SchemaIssue): boolean {
  const node = document.getIn(path, true)
  if (kind !== 'not-text' || !isScalar(node)) return false
  node.value = node.source
  return true
}

function hintFor(issue: SchemaIssue, node: unknown): string | undefined {
  if (issue.kind === 'not-text' && isMap(node) && !node.flow) return syntaxHints.BLOCK_AS_IMPLICIT_KEY
  if (issue.kind === 'not-text') return QUOTE_IT
  if (issue.message.endsWith('a list.')) return 'Put each item on its own line, after "- ".'
  return issue.hint
}

/** Where the key or item at `path` starts, or else the nearest thing above it. */
export function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0
  const above = path.slice(0, -1)
  const parent = document.getIn(above, true)
  const last = path.at(-1)
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === last)?.key
    : isSeq(parent) && parent.items[Number(last)]
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, above)
}

export const toolDefinitionSchema = toolKeysSchema.superRefine((tool, context) => {
  for (const fault of templateFaults(tool)) context.addIssue({ code: 'custom', ...fault })
})
