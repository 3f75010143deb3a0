import { stripVTControlCharacters } from 'node:util'
import type { CommandResult, Environment, Progress, SandboxFile } from '../agent/environment.ts'
import type { Redactor } from '../agent/redactor.ts'
import type { Observation } from '../contract/run-events.ts'

const KEPT_AT_EACH_END = 8000

export interface Sandbox {
  environment: Environment
  progress: Progress
  redactor: Redactor
}

/** Runs a command with its output live in the terminal. The model gets its start and end as plain text, and how it ended. */
export async function observe(
  { progress, redactor }: Pick<Sandbox, 'progress' | 'redactor'>,
  timeoutSeconds: number,
  run: (onOutput: (text: string) => void) => Promise<CommandResult>,
): Promise<Observation> {
  const ends = redactor.ends(KEPT_AT_EACH_END, KEPT_AT_EACH_END)
  let head = ''
  const { exitCode, timedOut } = await run((text) => {
    progress.output(text)
    head += ends.push(text)
  })
  const output = plain(head + ends.end())

  const followedBy = (note: string) => `${output}${output === '' || output.endsWith('\n') ? '' : '\n'}[${note}]`
  if (timedOut)
    return { status: 'timed-out', text: followedBy(`Timed out after ${timeoutSeconds} seconds and was ended`) }
  if (exitCode !== 0) return { status: 'failed', exitCode, text: followedBy(`Exit code ${exitCode}`) }
  return { status: 'ok', exitCode, text: output || '[No output]' }
}

/** Model APIs reject half of a surrogate pair, which a cut can leave. */
function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n\r]|\p{Cs}/gu, '\uFFFD')
}

/** Why a file in the sandbox could not be read, in words for the model. */
export function describeFault(fault: Extract<SandboxFile, { fault: string }>['fault'], maxMegabytes: number): string {
  return {
    missing: 'There is no such file. Check the path.',
    folder: 'This is a folder. List it, and name its files.',
    'too-large': `The file is larger than ${maxMegabytes} MB.`,
    unreadable: 'The file cannot be read. Check its permissions, and end any background job that prints.',
  }[fault]
}
