import { z } from 'zod'
import type { Tool, ToolResult } from '../agent/tool.ts'
import { describeFault, type Sandbox } from './command-runner.ts'
import { writeInSandbox } from './sandbox-files.ts'
import { planEdit } from './text-edit.ts'

const MAX_MEGABYTES = 10
const MAX_SHOWN = 4000

const input = z.object({
  path: z.string().min(1).describe('An existing file, as you would name it in the shell.'),
  old_text: z.string().min(1).describe('Text that is in the file exactly once, with its spaces and tabs.'),
  new_text: z.string().describe('What takes its place. Empty to delete it.'),
})

export function editFileTool(sandbox: Sandbox): Tool<z.infer<typeof input>> {
  const { environment, progress, redactor } = sandbox

  function answer(status: ToolResult['status'], text: string): ToolResult {
    progress.output(`${text}\n`)
    return { status, text }
  }

  function marked(mark: string, text: string): string[] {
    const masked = redactor.text(text)
    const shown = masked.length > MAX_SHOWN ? `${masked.slice(0, MAX_SHOWN)}…` : masked
    return text ? shown.split(/\r?\n/).map((line) => `${mark} ${line}`) : []
  }

  return {
    name: 'edit_file',
    description:
      'Replaces one piece of text in a file, and leaves the rest of it exactly as it was. The old text must be in ' +
      'the file exactly once, so include enough around it. Line ends are matched and kept for you.',
    input,
    summarize: ({ path, old_text, new_text }) =>
      [`edit_file ${path}`, ...marked('-', old_text), ...marked('+', new_text)].join('\n'),
    async run({ path, old_text, new_text }, signal) {
      const found = await environment.readFile(path, { maxBytes: MAX_MEGABYTES * 1e6, signal })
      if ('fault' in found) return answer('failed', `Nothing was changed. ${describeFault(found.fault, MAX_MEGABYTES)}`)
      const edit = planEdit(Buffer.from(found.bytes), old_text, new_text)
      if ('fault' in edit) return answer('failed', `Nothing was changed. ${edit.fault}`)
      const edited = Buffer.concat([found.bytes.subarray(0, edit.start), edit.bytes, found.bytes.subarray(edit.end)])
      const complaint = await writeInSandbox(sandbox, path, edited, signal)
      if (complaint) return answer('failed', `The file could not be written. ${complaint}`)
      return answer('ok', `Changed ${path} at line ${edit.line}.`)
    },
  }
}
