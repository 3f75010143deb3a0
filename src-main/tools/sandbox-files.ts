// How Botyard's own tools get at the bot's files. They reach only what a command could.
import { randomUUID } from 'node:crypto'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { Readable } from 'node:stream'
import { capture, type Environment } from '../agent/environment.ts'
import { BotyardError } from '../contract/errors.ts'
import { quote } from '../platform/escape.ts'
import { describeFault, type Sandbox } from './command-runner.ts'

const DRAFTS = '/tmp/.botyard-drafts'
const TIMEOUT_SECONDS = 120

/** A name that no command takes for an option. */
export const shellName = (path: string) => quote(path.startsWith('/') ? path : `./${path}`)

export const problemIn = ({ message, hint }: BotyardError) => `${message} ${hint ?? ''}`.trim()

/** Hands `work` a copy on the host. Resolves to the cause when the file is at fault. */
export async function withCopy<Result>(
  environment: Pick<Environment, 'readFile'>,
  { path, megabytes, scratchFolder }: { path: string; megabytes: number; scratchFolder: string },
  signal: AbortSignal,
  work: (file: string) => Promise<Result>,
): Promise<Result | string> {
  const found = await environment.readFile(path, { maxBytes: megabytes * 1e6, signal })
  if ('fault' in found) return describeFault(found.fault, megabytes)
  const folder = await mkdtemp(join(scratchFolder, 'copy-'))
  try {
    // The readers start their messages with the name, and the bot's own name for it must not reach the host.
    const file = join(folder, 'The file')
    await writeFile(file, found.bytes)
    return await work(file)
  } catch (error) {
    if (error instanceof BotyardError && !signal.aborted) return problemIn(error)
    throw error
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

/** Resolves to the shell's complaint, if any. Writing in place keeps the file's mode and links. */
export async function writeInSandbox(
  { environment, redactor }: Sandbox,
  path: string,
  bytes: Uint8Array,
  signal: AbortSignal,
): Promise<string | undefined> {
  const name = randomUUID()
  const run = (command: string) => capture(environment, command, signal, TIMEOUT_SECONDS)
  const causeIn = (output: string) => redactor.text(output).trim().slice(-500) || 'Check that the disk is not full.'
  const entry = {
    path: name,
    kind: 'file',
    mode: 0o600,
    size: bytes.length,
    content: Readable.from([Buffer.from(bytes)]),
  } as const
  await environment.receive(DRAFTS, Readable.from([entry]), signal)

  const place = posix.join(environment.relocate?.(DRAFTS) ?? DRAFTS, name)
  const [file, draft, old] = [shellName(path), shellName(place), shellName(`${place}.old`)]
  const isWhole = `test $(wc -c < ${draft}) -eq ${bytes.length}`
  const ready = await run(
    `${isWhole} && mkdir -p ${shellName(posix.dirname(path))} && { test ! -e ${file} || cat ${file} > ${old}; }`,
  )
  if (ready.exitCode !== 0) return (await run(`rm -f ${draft} ${old}`), causeIn(ready.output))
  const { exitCode, output } = await run(`cat ${draft} >| ${file} && rm -f ${draft} ${old}`)
  if (exitCode === 0) return undefined
  // A write that fails part-way has cut the file short. What it held before still fits.
  const restored = await run(
    `if test -e ${old}; then cmp -s ${old} ${file} || cat ${old} >| ${file}; else rm -f ${file}; fi`,
  )
  return `${causeIn(output)}\n${restored.exitCode === 0 ? 'It is as it was.' : `What it held is at ${old}, and the new file at ${draft}.`}`
}
