import pLimit from 'p-limit'
import type { Installation, Watch } from '../../agent/environment.ts'
import { runToolCommands, tellInstalled } from '../../agent/tool-commands.ts'
import { messageOf, toProblem } from '../../contract/errors.ts'
import { unlessAborted } from '../../platform/async.ts'
import { exportCommands, readExports, runOwnCommand } from '../shell/own-commands.ts'
import type { ShellSession } from '../shell/shell-session.ts'
import type { Site } from './site.ts'

type Variables = Record<string, string>
type Use<Value> = (shell: ShellSession) => Promise<Value>

interface Installed {
  users: number
  /** What its lists exported. */
  variables: Variables
  /** False when it was on the host before. */
  isOurs: boolean
}

/** What this process has installed on one host. Runs take turns, as a package manager would make them. */
class SharedInstalls {
  readonly tools = new Map<string, Installed>()
  readonly inTurn = pLimit(1)
}

const installsByHost = new Map<string, SharedInstalls>()

/** A run's tools on a host. Runs that overlap there share one install, and the last of them uninstalls it. */
export class Installer {
  private readonly installs: SharedInstalls
  private readonly held: Installation[] = []
  /** Those of `held` that it counts as a user of. A failed install is held, and no more. */
  private readonly used = new Set<Installation>()
  private work: Promise<unknown> = Promise.resolve()

  constructor(private readonly site: Site) {
    const name = site.host.shared?.name
    this.installs = installsByHost.get(name ?? '') ?? new SharedInstalls()
    if (name) installsByHost.set(name, this.installs)
  }

  /** Resolves to what the lists exported. `onChange` is told when `record.installed` has grown. */
  async install(installations: Installation[], watch: Watch, onChange: () => void): Promise<Variables> {
    const variables: Variables = {}
    const hasLists = ({ install, verify, uninstall }: Installation) => install[0] ?? verify[0] ?? uninstall?.[0]
    for (const installation of installations.filter(hasLists)) {
      const take = async () => {
        watch.signal.throwIfAborted()
        const taking = this.take(installation, variables, watch, onChange)
        this.work = taking.catch(() => {})
        Object.assign(variables, await taking)
      }
      await unlessAborted(this.installs.inTurn(take), watch.signal)
    }
    return variables
  }

  /** Never rejects. Without a watch, the host is out of reach and nothing is uninstalled. */
  async release(watch?: Watch): Promise<void> {
    await this.work
    for (const installation of this.held.splice(0).reverse()) {
      const key = JSON.stringify(installation)
      await this.installs.inTurn(async () => {
        const installed = this.installs.tools.get(key)
        if (installed && this.used.delete(installation)) installed.users--
        if (installed && installed.users > 0) return
        this.installs.tools.delete(key)
        if (watch && installed?.isOurs !== false) await uninstall(this.site, installation, watch, installed?.variables)
      })
    }
  }

  private async take(installation: Installation, earlier: Variables, watch: Watch, onChange: () => void) {
    const { tool } = installation
    const { record, host } = this.site
    const key = JSON.stringify(installation)
    const shared = this.installs.tools.get(key)
    // From the first command on, since a list that fails half way leaves something too.
    if (host.shared) this.held.push(installation)
    if (host.shared && shared?.isOurs !== false) record.installed.push(installation)
    if (shared) {
      shared.users++
      tellInstalled(tool, watch)
    }
    onChange()
    const installed =
      shared ?? (await withShell(this.site, earlier, watch, (shell) => this.runLists(shell, installation, watch)))
    this.installs.tools.set(key, installed)
    this.used.add(installation)
    if (!installed.isOurs) record.installed = record.installed.filter((other) => other !== installation)
    return installed.variables
  }

  private async runLists(shell: ShellSession, { tool, install, verify }: Installation, watch: Watch) {
    const exported = async () => (await readExports(shell, watch.signal)).variables
    const runVerify = () => runToolCommands(shell, { tool, stage: 'verify', commands: verify }, watch)
    const before = await exported()
    const isOurs = await runToolCommands(shell, { tool, stage: 'install', commands: install }, watch).then(
      () => runVerify().then(() => true),
      async (error: unknown) => {
        // An account that may not install can still use what the host has.
        if (!this.site.host.shared || verify.length === 0 || toProblem(error).code !== 'tool-failed') throw error
        await runVerify().catch(() => Promise.reject(error as Error))
        watch.progress.notice('warning', `${messageOf(error)} Its verify list passes, so the run uses what is there.`)
        return false
      },
    )
    const added = (await exported()).flatMap((variable) => {
      const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(variable) ?? []
      return name && !before.includes(variable) ? [[name, value] as const] : []
    })
    return { users: 1, variables: Object.fromEntries(added), isOurs }
  }
}

/** Never rejects. */
export async function uninstall(site: Site, installation: Installation, watch: Watch, variables: Variables = {}) {
  const { tool, install, uninstall: commands = [] } = installation
  if (commands.length === 0) {
    if (install.length > 0)
      watch.progress.notice('info', `The tool "${tool}" has no uninstall_commands, so it stays installed.`)
    return
  }
  await withShell(site, variables, watch, (shell) =>
    runToolCommands(shell, { tool, stage: 'uninstall', commands }, watch),
  ).catch((error: unknown) => watch.progress.notice('warning', messageOf(error)))
}

/** Not the bot's shell, so that no list sees a secret or begins in the folder. */
async function withShell<Value>(site: Site, variables: Variables, { signal }: Watch, use: Use<Value>) {
  const shell = site.newShell('installer')
  try {
    await runOwnCommand(shell, [`cd ${site.record.root || '/'}`, ...exportCommands(variables)].join(' && '), signal)
    return await use(shell)
  } finally {
    shell.close()
  }
}
