import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Tool, ToolResult } from '../agent/tool.ts'
import { quote } from '../platform/escape.ts'
import { describeFault, type Sandbox } from './command-runner.ts'
import { planEdit, type Splice } from './text-edit.ts'

const MAX_MEGABYTES = 10
const TIMEOUT_SECONDS = 120
/** Some environments pass a command as one argument, and those end at 128 KB. */
const PIECE_BYTES = 48_000
const MAX_SHOWN = 4000

const input = z.object({
  path: z.string().min(1).describe('An existing file, as you would name it in the shell.'),
  old_text: z.string().min(1).describe('Text that is in the file exactly once, with its spaces and tabs.'),
  new_text: z.string().describe('What takes its place. Empty to delete it.'),
})

/** It works through the bot's own shell, so it can change only what a command could. */
export function editFileTool({ environment, progress, redactor }: Sandbox): Tool<z.infer<typeof input>> {
  /** Resolves to the shell's complaint, if any. Writing in place keeps the file's mode and links. */
  async function write(path: string, size: number, { start, end, bytes }: Splice, signal: AbortSignal) {
    const file = quote(path.startsWith('/') ? path : `./${path}`)
    const draft = `/tmp/.edit-${randomUUID()}`
    const old = `${draft}.old`
    const steps = [`head -c ${start} ${file} > ${draft}`]
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      steps.push(`echo ${bytes.toString('base64', at, at + PIECE_BYTES)} | base64 -d >> ${draft}`)
    }
    const isWhole = `test $(wc -c < ${draft}) -eq ${size - (end - start) + bytes.length}`
    steps.push(`tail -c ${size - end} ${file} >> ${draft} && ${isWhole}`, `cat ${file} > ${old}`)
    steps.push(`cat ${draft} >| ${file} && rm -f ${draft} ${old}`)

    let output = ''
    const options = { timeoutSeconds: TIMEOUT_SECONDS, signal, onOutput: (text: string) => void (output += text) }
    for (const step of steps) {
      if ((await environment.execute(step, options)).exitCode === 0) continue
      const cause = redactor.text(output).trim().slice(-500) || 'Check that the disk is not full.'
      if (step !== steps.at(-1)) return cause
      // A write that fails part-way has cut the file short. What it held before still fits.
      const { exitCode } = await environment.execute(`cmp -s ${old} ${file} || cat ${old} >| ${file}`, options)
      return `${cause}\n${exitCode === 0 ? 'It is as it was.' : `What it held is at ${old}, and the edited file at ${draft}.`}`
    }
    return undefined
  }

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
      const complaint = await write(path, found.bytes.length, edit, signal)
      if (complaint) return answer('failed', `The file could not be written. ${complaint}`)
      return answer('ok', `Changed ${path} at line ${edit.line}.`)
    },
  }
}
