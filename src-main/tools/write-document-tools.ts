import { z } from 'zod'
import type { Tool, ToolResult } from '../agent/tool.ts'
import { BotyardError } from '../contract/errors.ts'
import { documentLimits } from '../documents/common/limits.ts'
import { describeFault, type Sandbox } from './command-runner.ts'
import type { DocumentAccess } from './read-document-tool.ts'
import { problemIn, writeInSandbox } from './sandbox-files.ts'

const MAX_SHOWN = 4000

const writing = z.object({
  path: z.string().min(1).describe('The file to make, ending in .docx or .xlsx.'),
  markdown: z.string().min(1),
})
const editing = z.object({
  path: z.string().min(1).describe('An existing .xlsx file.'),
  sheet: z.string().nullish().describe('Its name. The first one is the default.'),
  cells: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))
    .describe(
      'Such as {"D1": "Total", "D2:D20": "=B2*C2", "E2": 12.5, "F2": "2026-03-01"}. A formula is filled through its range. "" empties a cell.',
    ),
})

/** `write_document` and `edit_workbook`. */
export function writeDocumentTools(sandbox: Sandbox, { open }: DocumentAccess): Tool[] {
  const { environment, progress, redactor } = sandbox
  // Masking comes before cutting: half of a secret could no longer be recognised.
  const shown = (text: string) => redactor.text(text).replace(new RegExp(`(?<=^.{${MAX_SHOWN}}).+`, 'su'), '…')

  function answer(status: ToolResult['status'], text: string): ToolResult {
    progress.output(`${text}\n`)
    return { status, text }
  }

  async function save(
    path: string,
    done: string,
    making: Promise<{ bytes: Uint8Array; report: string }>,
    signal: AbortSignal,
  ) {
    const made = await making.catch((error: unknown) => {
      if (error instanceof BotyardError && !signal.aborted) return problemIn(error)
      throw error
    })
    if (typeof made === 'string') return answer('failed', `Nothing was changed. ${made}`)
    const complaint = await writeInSandbox(sandbox, path, made.bytes, signal)
    return complaint
      ? answer('failed', `The file could not be written. ${complaint}`)
      : answer('ok', `${done} ${made.report}`.trim())
  }

  const write: Tool<z.infer<typeof writing>> = {
    name: 'write_document',
    description:
      'Makes a Word or Excel file from Markdown. In .xlsx, each table is a sheet, named by the heading above it. Amounts ' +
      'and dates such as 2026-03-01 become real ones, and no cell becomes a formula. To change a workbook, use edit_workbook.',
    input: writing,
    summarize: ({ path, markdown }) => `write_document ${path}\n${shown(markdown)}`,
    async run({ path, markdown }, signal) {
      const kind = (['docx', 'xlsx'] as const).find((ending) => path.toLowerCase().endsWith(`.${ending}`))
      if (!kind) return answer('failed', 'The name must end in .docx or .xlsx. Write other files from the shell.')
      const old = await environment.readFile(path, { maxBytes: 0, signal })
      const done =
        'fault' in old && old.fault === 'missing'
          ? `Wrote ${path}.`
          : `Wrote ${path}, in place of the file that had this name.`
      return save(path, done, (await open()).write('The file', kind, markdown, signal), signal)
    },
  }

  const edit: Tool<z.infer<typeof editing>> = {
    name: 'edit_workbook',
    description:
      'Sets values and formulas in an Excel workbook, and gives what the formulas come to. Its styles, charts and other ' +
      'sheets stay as they are. It cannot insert rows, columns or sheets. Formulas are in English, with commas.',
    input: editing,
    summarize: ({ path, sheet, cells }) =>
      `edit_workbook ${path}${sheet ? ` (${sheet})` : ''}\n${shown(
        Object.entries(cells)
          .map(([name, value]) => `${name}: ${value ?? ''}`)
          .join('\n'),
      )}`,
    async run({ path, sheet, cells }, signal) {
      const { megabytes } = documentLimits
      const found = await environment.readFile(path, { maxBytes: megabytes * 1e6, signal })
      if ('fault' in found) return answer('failed', `Nothing was changed. ${describeFault(found.fault, megabytes)}`)
      return save(
        path,
        `Changed ${path}.`,
        (await open()).edit('The file', found.bytes, { sheet: sheet || undefined, cells }, signal),
        signal,
      )
    },
  }
  return [write, edit]
}
