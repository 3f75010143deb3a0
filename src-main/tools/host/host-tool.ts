import { once } from 'node:events'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import type { CommandResult, ExecuteOptions, Progress, Watch } from '../../agent/environment.ts'
import { runToolCommands, type CommandList } from '../../agent/tool-commands.ts'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { ifExists, isWithin } from '../../platform/files.ts'
import { loginShellAdopted } from '../../platform/login-shell.ts'
import { trustFolder } from '../../workspace/consents.ts'
import { copyStep, type ToolNeeds } from '../tool-needs.ts'
import { HostShell } from './host-shell.ts'

/** Uninstalling also follows Stop, which must not wait long. */
const UNINSTALL_SECONDS = 60

/** One external tool on this computer, from its install list to its uninstall list. */
export class HostTool {
  private shell?: HostShell
  /** Its working folder, and the files that it put elsewhere. */
  private readonly made: string[] = []

  constructor(private readonly needs: ToolNeeds) {}

  /** `stop` must be called even when this rejects. */
  async start(watch: Watch): Promise<void> {
    const { tool, host, variables } = this.needs
    const { name, files_to_copy } = tool.definition
    if (!host?.isTrusted) throw new BotyardError('tool-not-trusted', `The external tool "${name}" is not trusted.`)
    await loginShellAdopted()
    // A bot's folder may be the tool's own, or all of /tmp, and a file that a bot wrote must never run here.
    await mkdir(trustFolder(), { recursive: true, mode: 0o700 })
    const folder = await mkdtemp(join(trustFolder(), 'running-'))
    this.made.push(folder)
    for (const { place, bytes, mode } of host.companions) {
      if (place !== undefined) await this.put(resolve(folder, place), bytes, mode, folder)
    }
    for (const [index, copy] of files_to_copy.entries()) watch.progress.begin(copyStep(name, copy, index))('ok')
    this.shell = new HostShell(folder, variables)
    for (const stage of ['install', 'verify', 'setup'] as const) await this.runList(this.shell, stage, watch)
  }

  async call(argv: readonly string[], options: ExecuteOptions): Promise<CommandResult> {
    if (!this.shell) throw new Error('The tool is not running.')
    await this.checkScripts()
    return this.shell.call(argv, options)
  }

  /** Rejects when the uninstall list fails, after it has removed all else. */
  async stop(progress: Progress): Promise<void> {
    const { shell } = this
    this.shell = undefined
    const signal = AbortSignal.timeout(UNINSTALL_SECONDS * 1000)
    try {
      if (shell) await this.runList(shell, 'uninstall', { progress, signal })
    } catch (error) {
      if (!signal.aborted) throw error
      const message = `The tool "${this.needs.tool.definition.name}" did not uninstall within ${UNINSTALL_SECONDS} seconds.`
      throw new BotyardError('tool-failed', message, 'Undo its install yourself.')
    } finally {
      shell?.close()
      await Promise.all(this.made.splice(0).map((path) => rm(path, { recursive: true, force: true })))
    }
  }

  private async runList(shell: HostShell, stage: CommandList['stage'], watch: Watch): Promise<void> {
    const { definition } = this.needs.tool
    const commands = definition[`${stage}_commands`]
    // Verify carries on where install ended, as it does in a sandbox.
    if (stage !== 'verify') shell.goHome()
    if (commands.length > 0) await this.checkScripts()
    await runToolCommands(shell, { tool: definition.name, stage, commands }, watch).catch((error: unknown) => {
      if (!(error instanceof BotyardError) || error.code !== 'tool-failed') throw error
      const hint = "It ran on this computer, and its output is in the terminal. Mend the command in the tool's file."
      throw new BotyardError(error.code, error.message, hint)
    })
  }

  /** Never replaces a file of the user's. */
  private async put(file: string, bytes: Buffer, mode: number, folder: string): Promise<void> {
    try {
      if ((await ifExists(readFile(file)))?.equals(bytes)) return
      await mkdir(dirname(file), { recursive: true })
      await writeFile(file, bytes, { mode, flag: 'wx' })
      if (!isWithin(folder, file)) this.made.push(file)
    } catch (error) {
      const message = `The tool "${this.needs.tool.definition.name}" cannot copy a file to ${file}: ${messageOf(error)}`
      const hint = 'Move away what is there, or give a relative "dest", which is in the tool\'s own working folder.'
      throw new BotyardError('copy-failed', message, hint)
    }
  }

  /** A script that is named by its full path runs from there, and not from our copy. */
  private async checkScripts(): Promise<void> {
    for (const { source, place, bytes } of this.needs.host?.companions ?? []) {
      if (place !== undefined || (await ifExists(readFile(source)))?.equals(bytes)) continue
      const message = `${source} has changed since you trusted the tool "${this.needs.tool.definition.name}".`
      throw new BotyardError('tool-not-trusted', message, 'Read it, and trust the tool again.')
    }
  }
}

interface Installed {
  tool: HostTool
  users: number
  /** Starting or stopping. It never rejects. */
  busy?: Promise<unknown>
}

export interface Lease {
  tool: HostTool
  /** Rejects when the uninstall list fails. */
  release(): Promise<void>
}

const inUse = new Map<string, Installed>()

/**
 * Bots that use a tool at the same time, such as a parent and its child, share one install. Otherwise the first to
 * finish would uninstall it under the others. A start that fails is uninstalled before this rejects.
 */
export async function leaseHostTool(needs: ToolNeeds, { progress, signal }: Watch): Promise<Lease> {
  const key = JSON.stringify([needs.tool.file, needs.host?.fingerprint, needs.host?.isTrusted, needs.variables])
  for (let busy; (busy = inUse.get(key)?.busy);) {
    signal.throwIfAborted()
    await Promise.race([busy, once(signal, 'abort')])
  }
  const installed = inUse.get(key) ?? { tool: new HostTool(needs), users: 0 }
  inUse.set(key, installed)

  function occupy(work: () => Promise<void>): Promise<void> {
    const done = work().finally(() => {
      installed.busy = undefined
      if (installed.users === 0) inUse.delete(key)
    })
    installed.busy = done.catch(() => {})
    return done
  }

  if (++installed.users === 1) {
    await occupy(() =>
      installed.tool.start({ progress, signal }).catch(async (error: unknown) => {
        installed.users = 0
        await installed.tool.stop(progress).catch((failure: Error) => progress.notice('warning', failure.message))
        throw error
      }),
    )
  }
  const release = () => (--installed.users === 0 ? occupy(() => installed.tool.stop(progress)) : Promise.resolve())
  return { tool: installed.tool, release }
}
