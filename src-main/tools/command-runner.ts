import { stripVTControlCharacters } from 'node:util'
import type { CommandResult, Environment, Progress } from '../agent/environment.ts'
import { HeadAndTail } from '../agent/head-and-tail.ts'
import type { Redactor } from '../agent/redactor.ts'

const KEPT_AT_EACH_END = 8000

export interface Sandbox {
  environment: Environment
  progress: Progress
  redactor: Redactor
}

/** Runs a command with its output live in the terminal, and returns the start and the end of that output as plain text. */
export async function runCommand(
  { environment, progress, redactor }: Sandbox,
  command: string,
  limits: { timeoutSeconds: number; signal: AbortSignal },
): Promise<CommandResult & { output: string }> {
  // Masking comes before cutting: half of a secret could no longer be recognised.
  const masked = redactor.stream()
  const ends = new HeadAndTail(KEPT_AT_EACH_END, KEPT_AT_EACH_END)
  let head = ''
  const onOutput = (text: string) => {
    progress.output(text)
    head += ends.push(masked.push(text))
  }
  const result = await environment.execute(command, { ...limits, onOutput })
  head += ends.push(masked.end())
  return { ...result, output: plain(head + ends.end()) }
}

/** Model APIs reject half of a surrogate pair, which a cut can leave. */
function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n\r]|\p{Cs}/gu, '\uFFFD')
}
