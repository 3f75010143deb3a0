import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { addAbortSignal } from 'node:stream'
import type { Environment, FileCopy, Progress, Watch } from '../agent/environment.ts'
import { Redactor } from '../agent/redactor.ts'
import { runToolCommands } from '../agent/tool-commands.ts'
import { BotyardError } from '../contract/errors.ts'
import type { TerminalSize } from '../contract/workbench.ts'
import { leaseHostTool } from '../tools/host/host-tool.ts'
import { copyStep, setUpTools, startOptionsFor, type ToolNeeds } from '../tools/tool-needs.ts'
import type { WorkbenchSession } from './session.ts'

/** Takes a tool through its whole life in a sandbox of its own. Rejects at the first command that fails. */
export async function verifyTool(environment: Environment, needs: ToolNeeds, { progress, signal }: Watch) {
  const { name, uninstall_commands: commands, files_to_copy } = needs.tool.definition
  const watch = { progress: masking(progress, needs), signal }
  await withStateFolder(environment, async (stateFolder) => {
    for (const warning of needs.warnings) progress.notice('warning', warning)
    await environment.start({ ...startOptionsFor([needs]), stateFolder, verifyAgain: true, ...watch })
    for (const [index, copy] of files_to_copy.entries()) progress.begin(copyStep(name, copy, index))('ok')
    await setUpTools(environment, [needs], watch)
    if (commands.length === 0) return
    if (environment.uninstall) await environment.uninstall(name, commands, watch)
    else await runToolCommands(environment, { tool: name, stage: 'uninstall', commands }, watch)
  })
}

/** The same for an external tool, on this computer. */
export async function verifyHostTool(needs: ToolNeeds, { progress, signal }: Watch): Promise<void> {
  await (await leaseHostTool(needs, { progress: masking(progress, needs), signal })).release()
}

export function masking(progress: Progress, { variables }: ToolNeeds): Progress {
  const redactor = new Redactor(Object.values(variables))
  const output = redactor.stream()
  return {
    notice: (level, text) => progress.notice(level, redactor.text(text)),
    output: (text) => progress.output(output.push(text)),
    begin(preparation) {
      const finish = progress.begin(preparation)
      return (status) => {
        progress.output(output.end())
        finish(status)
      }
    },
  }
}

/** So much of what may be the start of a secret is shown at once. Otherwise a typed letter could get no echo. */
const SHOWN_EARLY = 3

interface Trial {
  needs: ToolNeeds
  samples: FileCopy[]
  size: TerminalSize
  progress: Progress
  session: WorkbenchSession
}

/** Prepares a sandbox as a run would, and gives its shell to a person. Resolves when they leave the shell. */
export function tryTool(environment: Environment, { needs, samples, size, progress, session }: Trial): Promise<void> {
  const { signal } = session
  return withStateFolder(environment, async (stateFolder) => {
    if (!environment.openTerminal) throw new BotyardError('needs-docker', 'This sandbox has no terminal.')
    for (const warning of needs.warnings) progress.notice('warning', warning)
    await environment.start({ ...startOptionsFor([needs], samples), stateFolder, progress, signal })
    await setUpTools(environment, [needs], { progress, signal })

    const shell = await environment.openTerminal(size, signal)
    const mask = liveMask(new Redactor(Object.values(needs.variables)))
    session.attach(shell)
    for await (const text of addAbortSignal(signal, shell.output)) {
      session.emit({ type: 'output', text: mask(text as string) })
      await session.caughtUp()
    }
  })
}

export function liveMask(redactor: Redactor): (piece: string) => string {
  const stream = redactor.stream()
  let shownEarly = ''
  return (piece) => {
    const safe = stream.push(piece)
    const held = stream.end()
    const released = safe + stream.push(held)
    const early = held.slice(0, SHOWN_EARLY)
    const text = released + early
    const fresh = text.startsWith(shownEarly) ? text.slice(shownEarly.length) : text
    shownEarly = early
    return fresh
  }
}

/** For a sandbox whose work nobody keeps. However `work` ends, the sandbox and the folder go. */
export async function withStateFolder(environment: Environment, work: (folder: string) => Promise<void>) {
  const folder = await mkdtemp(join(tmpdir(), 'botyard-workbench-'))
  await work(folder).finally(() => environment.stop().finally(() => rm(folder, { recursive: true, force: true })))
}
