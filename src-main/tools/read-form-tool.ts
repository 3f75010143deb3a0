import { z } from 'zod'
import type { Tool } from '../agent/tool.ts'
import { counted } from '../common/words.ts'
import { formTypesInWords, isDoubtful, pageInFile, type Cell, type Field, type FormResult } from '../contract/forms.ts'
import { parseAsked } from '../forms/common/asking.ts'
import { isAllClear, tallyOf, tallyWords } from '../forms/common/form-checks.ts'
import { pagesInWords } from '../forms/common/kinds.ts'
import type { Forms } from '../forms/forms.ts'
import type { Sandbox } from './command-runner.ts'
import { withCopy } from './sandbox-files.ts'

const MAX_MEGABYTES = 50
const MAX_OUTPUT = 16_000
const MAX_TEXT = 1000

const input = z.object({
  paths: z.array(z.string().min(1)).min(1).max(25).describe('Files, as you would name them in the shell.'),
  fields: z
    .array(z.string())
    .nullish()
    .describe('Gives exactly these from any layout, such as ["Invoice number", "Date", "Total", "Line items"].'),
  include_empty: z.boolean().nullish().describe('Also list empty fields and boxes that are not ticked.'),
  skip: z.int().min(0).nullish().describe('Leave out this many lines of the first file, to go on with a long one.'),
})
type Input = z.infer<typeof input>

export interface FormAccess {
  open: () => Promise<Pick<Forms, 'readDocuments'>>
  /** A folder on the host that is removed with the run. */
  scratchFolder: string
}

export function readFormTool(sandbox: Sandbox, { open, scratchFolder }: FormAccess): Tool<Input> {
  const { progress, redactor } = sandbox
  const read = (path: string, fields: Input['fields'], signal: AbortSignal) =>
    withCopy(sandbox.environment, { path, megabytes: MAX_MEGABYTES, scratchFolder }, signal, async (file) => {
      const asked = fields?.length ? parseAsked(fields) : undefined
      return (await open()).readDocuments(file, { asked, signal })
    })

  /** Masking comes before cutting: half of a secret could no longer be recognised. */
  function clip(text: string): string {
    const masked = redactor.text(text)
    return JSON.stringify(masked.length > MAX_TEXT ? `${masked.slice(0, MAX_TEXT)}…` : masked)
  }

  function noted(text: string, ...notes: (string | false | undefined)[]): string {
    const given = notes.filter(Boolean).join(', ')
    return given ? `${text} (${given})` : text
  }

  function valueOf(item: Field | Cell, ...notes: (string | false)[]): string {
    const { value, normalized } = item
    const shown = typeof value === 'string' ? clip(value) : value ? 'ticked' : 'not ticked'
    const meaning = normalized !== undefined && normalized !== value && `= ${clip(normalized)}`
    return noted(shown, meaning, ...notes, isDoubtful(item) && 'doubtful')
  }

  /** Warnings come first, so that a listing which is cut short still has them. */
  function linesOf(result: FormResult, listsEmpty: boolean): string[] {
    const { tables = [], unclaimed = [], warnings = [], pages, asked } = result
    const filled = result.fields.filter(isFilled)
    const fields = listsEmpty || asked || filled.length === 0 ? result.fields : filled
    const on = (page: number) => pages.length > 1 && `page ${pageInFile(result, page)}`
    return [
      ...warnings.map((warning) => `Warning: ${clip(warning)}`),
      ...fields.map((field) => {
        const { label, name, value, page, expected_data_type } = field
        return `${clip(label || name)}: ${valueOf(field, value === '' && expected_data_type, on(page))}`
      }),
      ...tables.flatMap(({ page, columns, rows }, index) => [
        `${noted(`Table ${index + 1}`, on(page))}: ${columns.map(clip).join(' | ')}`,
        ...rows.map((cells, row) => `Row ${row + 1}: ${cells.map((cell) => valueOf(cell)).join(' | ')}`),
      ]),
      ...unclaimed.map(({ text, page }) =>
        noted(
          `Writing that no field took: ${text ? clip(text) : 'a mark that reads as no text'}`,
          on(page),
          'doubtful',
        ),
      ),
    ]
  }

  return {
    name: 'read_form',
    description:
      `Reads forms, invoices and receipts (${formTypesInWords}) with OCR. It returns the label and value of each ` +
      'field that is filled in (every field of a blank form), the rows of tables such as line items, and any writing ' +
      'that no field took. A value marked doubtful may be misread. For letters and other running text, use read_document.',
    input,
    summarize: ({ paths }) =>
      `read_form ${paths.map((path) => (/[\s"]/.test(path) ? JSON.stringify(path) : path)).join(' ')}`,
    async run({ paths, fields, include_empty, skip }, signal) {
      let text = ''
      let hasRead = false
      const say = (line: string) => {
        text += `${line}\n`
        progress.output(`${line}\n`)
      }
      for (const [index, path] of paths.entries()) {
        if (text.length > MAX_OUTPUT) {
          say(`[No room for more. Not read: ${paths.slice(index).map(clip).join(', ')}]`)
          break
        }
        const results = await read(path, fields, signal)
        signal.throwIfAborted()
        if (typeof results === 'string') {
          say(`# ${clip(path)} failed: ${results}`)
          continue
        }
        hasRead = true
        const [only, second] = results
        const lines = results.flatMap((result) => [
          ...(second ? [`## ${pagesInWords(result.source_pages ?? [1, 1])}: ${verdictOn(result)}`] : []),
          ...linesOf(result, include_empty ?? false),
        ])
        say(`# ${clip(path)}: ${only && !second ? verdictOn(only) : counted(results.length, 'document')}`)
        for (const [place, line] of [...lines.entries()].slice(index === 0 ? (skip ?? 0) : 0)) {
          if (text.length > MAX_OUTPUT) {
            say(`[No room for ${lines.length - place} more. Call again with this file first, and skip: ${place}]`)
            break
          }
          say(line)
        }
      }
      return { status: hasRead ? 'ok' : 'failed', text }
    },
  }
}

const isFilled = ({ value }: Field) => value !== '' && value !== false

function verdictOn(result: FormResult): string {
  const tally = tallyOf(result)
  const checks = isAllClear(tally)
    ? 'nothing to check'
    : tallyWords(tally).checks || 'nothing was found, and read_document gives its text'
  const filled = `${result.fields.filter(isFilled).length} of ${tally.fieldCount} fields are filled in`
  return [filled, ...(tally.tableCount > 0 ? [counted(tally.tableCount, 'table')] : []), checks].join('; ')
}
