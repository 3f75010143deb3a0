import { stripVTControlCharacters } from 'node:util'
import { stopped, type Problem, type Unreadable } from '../contract/errors.ts'
import type { RunEvent } from '../contract/run-events.ts'
import type { UserFiles } from '../workspace/user-files.ts'

/** Text from models and files must not be able to drive the user's terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n\r]/gu, '')
}

export function print(text: string): void {
  process.stdout.write(`${plain(text)}\n`)
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`)
}

export function printTable(rows: string[][]): void {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? []
  const padded = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)))
  for (const cells of padded) print(cells.join('  ').trimEnd())
}

export function report(text: string): void {
  process.stderr.write(plain(text))
}

export function reportProblem({ message, hint, details }: Problem): void {
  report(`Error: ${message}\n${hint ? `${hint}\n` : ''}${details ? `Details: ${details}\n` : ''}`)
}

export const escaped = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`

export const oneLine = (text: string) => text.replace(/\p{Cc}/gu, escaped)

interface List<Item> {
  items: Item[]
  unreadable?: Unreadable[]
  heading?: string[]
  row: (item: Item) => string[]
  whenEmpty: string
}

/** As a table, or as JSON. What cannot be read is listed too. */
export function printList<Item>(json: boolean | undefined, list: List<Item>): void {
  const { items, unreadable = [], heading, row, whenEmpty } = list
  const failures = unreadable.map(({ problem, ...item }) => ({ ...item, status: 'unreadable', error: problem.message }))
  if (json) return printJson([...items, ...failures])
  if (items.length + unreadable.length === 0) return report(`${whenEmpty}\n`)
  printTable(
    unreadable.map(({ id, problem }) => [id, 'unreadable', oneLine(`${problem.message} ${problem.hint ?? ''}`)]),
  )
  printTable([...(heading ? [heading] : []), ...items.map(row)])
}

export async function saveResult(files: UserFiles, file: string, content: Uint8Array | string): Promise<void> {
  const old = await files.replace(file, content)
  if (old) report(`Replaced ${oneLine(file)}. The old file is in the trash: ${oneLine(old)}\n`)
}

/** Shows a run on standard error as it goes. */
export function showEvent(event: RunEvent): void {
  if (event.type === 'approval.resolved' && event.timedOut) report('\nNo answer came in time.\n')
  if (event.type === 'notice') reportNotice(event.level, event.text)
  if (event.type === 'reply.delayed') {
    const seconds = Math.ceil((event.until - event.at) / 1000)
    reportNotice('info', `The model's provider is limiting requests. Asking again in ${seconds} s.`)
  }
  if (event.type === 'host.refused')
    reportNotice('warning', `The bot was not let through to ${event.host}. ${event.text}`)
  // The last reply is the result, and goes to standard output.
  if (event.type === 'reply.finished' && event.calls.length > 0 && event.text.trim()) report(`\n${event.text.trim()}\n`)
  if (event.type === 'run.finished' && event.problem) reportProblem(event.problem)
}

export function reportNotice(level: 'info' | 'warning', text: string): void {
  report(`${level === 'warning' ? 'Warning' : 'Note'}: ${text}\n`)
}

/** Ctrl+C stops the work and lets it clean up. A second one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController()
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
  let firstAt: number | undefined
  for (const signal of signals) {
    process.on(signal, () => {
      firstAt ??= Date.now()
      // npm passes on a signal that the terminal has sent to us too.
      if (Date.now() - firstAt > 500) process.exit(1)
      controller.abort(stopped())
    })
  }
  return controller.signal
}
