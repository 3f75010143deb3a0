import { stripVTControlCharacters } from 'node:util'
import type { Problem, Unreadable } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'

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
  for (const row of rows)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
}

export function report(text: string): void {
  process.stderr.write(plain(text))
}

export function reportProblem({ message, hint }: Problem): void {
  report(`Error: ${message}\n${hint ? `${hint}\n` : ''}`)
}

export const escaped = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`

export const oneLine = (text: string) => text.replace(/\p{Cc}/gu, escaped)

export const asListed = ({ id, problem }: Unreadable) => ({ id, status: 'unreadable', error: problem.message })

export function printUnreadable(items: Unreadable[]): void {
  printTable(items.map(({ id, problem }) => [id, 'unreadable', oneLine(`${problem.message} ${problem.hint ?? ''}`)]))
}

export async function saveResult(
  files: Engine['workspace']['files'],
  file: string,
  content: Uint8Array | string,
): Promise<void> {
  const old = await files.replace(file, content)
  if (old) report(`Replaced ${oneLine(file)}. The old file is in the trash: ${oneLine(old)}\n`)
}
