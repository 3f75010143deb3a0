import { hash } from 'node:crypto'
import { EventEmitter } from 'node:events'
import type { Tool } from '../agent/tool.ts'
import { Switchboard, type Line } from '../channels/switchboard.ts'
import type { Config } from '../contract/config.ts'
import { messageOf } from '../contract/errors.ts'
import type { ExtensionSummary, ServiceStatus } from '../contract/ipc/extensions.ts'
import type { Chat } from '../contract/run-request.ts'
import { openCustom } from '../environments/custom/custom-environment.ts'
import type { OpenSandbox } from '../environments/sandboxes.ts'
import { fromAskModel } from '../models/json-reply.ts'
import { settlesWithin } from '../platform/async.ts'
import type { Approve } from '../runs/approvals.ts'
import type { Plan } from '../runs/plan.ts'
import type { Runs } from '../runs/runs.ts'
import type { SupplyContext, RunModel, Supplier } from '../runs/supplier.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { EventFeed } from './events.ts'
import type { Extension } from './extension.ts'
import { ExtensionLoader } from './loader.ts'
import { importRegister, locate, nameOf, refuseWritable, type Named, type Register } from './modules.ts'
import { toolFor } from './registration.ts'

const TELEGRAM = 'botyard:telegram'
const START_MS = 10_000
const LAST_REPLIES_MS = 3000
/** Nothing tells when another process saves a secret. */
const RECHECK_MS = 30_000

/** The extensions that the config names, and the bundled ones that it enables. They follow it, and `change` tells when. */
export class Extensions extends EventEmitter<{ change: [] }> implements Supplier {
  private readonly loaded = new Map<string, Extension>()
  private readonly loader: ExtensionLoader
  private readonly switchboard: Switchboard
  private readonly feed: EventFeed
  private role?: 'console' | 'daemon'
  private refreshing: Promise<unknown> = Promise.resolve()
  private watching?: Promise<() => Promise<void>>
  private recheck?: NodeJS.Timeout
  private closing?: Promise<void>

  constructor(
    private readonly workspace: Workspace,
    private readonly runs: Runs,
  ) {
    super()
    this.loader = new ExtensionLoader(workspace, () => this.emit('change'))
    this.switchboard = new Switchboard(workspace, runs, (name) => this.lineTo(name))
    this.feed = new EventFeed(
      (runId) => this.switchboard.filesOf(runId),
      (event) => {
        for (const { added } of this.all()) for (const subscriber of added.subscribers) subscriber.offer(event)
      },
    )
    runs.on('update', (update) => update.kind === 'event' && this.feed.take(update.runId, update.event))
  }

  /** Starts the services, and as `daemon` the channels too. Rejects only when the config has a mistake. */
  async start(role: 'console' | 'daemon', approve?: Approve): Promise<void> {
    if (this.closing) return
    this.switchboard.approve = approve
    this.role = role
    if (role === 'daemon') {
      // The fronts report a mistake in the config, and what is going stays so.
      const follow = () => void this.refresh().catch(() => {})
      this.recheck ??= setInterval(follow, RECHECK_MS).unref()
      await (this.watching ??= this.workspace.watch((area) => area === 'config' && follow()))
    }
    await this.refresh()
    await settlesWithin(START_MS, Promise.all(this.all().map(({ started }) => started)))
  }

  /** Sends a finished run's answer and files to the chat. False when this process has no such channel, or that failed. */
  deliver(chat: Chat, runId: string): Promise<boolean> {
    return this.switchboard.deliver(chat, runId)
  }

  /** Rejects a run that could change their code. */
  async admit({ settings, config }: Plan): Promise<void> {
    refuseWritable(settings, this.named(config.extensions.modules))
    await this.refresh()
  }

  environments(): Map<string, OpenSandbox> {
    const all = this.all().flatMap(({ added }) => [...added.environment])
    return new Map(all.map(([name, create]) => [name, async (_, spec) => openCustom(await create(), spec)]))
  }

  /** Unset unless an extension is its provider. */
  async model(id: string): Promise<RunModel | undefined> {
    await this.refresh()
    const [, provider = '', name = ''] = /^([^/]+)\/(.+)$/.exec(id.trim()) ?? []
    const [create] = this.all().flatMap(({ added }) => added.provider.get(provider) ?? [])
    if (!create) return undefined
    const make = async () => {
      try {
        return fromAskModel(await create(name))
      } catch (error) {
        throw new Error(`The provider ${provider} could not give ${name}: ${messageOf(error)}`, { cause: error })
      }
    }
    let made: ReturnType<typeof make> | undefined
    return { id, secrets: [...this.loader.secrets], load: () => (made ??= make()) }
  }

  tools({ runId, plan, isChild, progress, hide }: SupplyContext): Promise<Tool[]> {
    hide([...this.loader.secrets])
    for (const [module, { problem }] of isChild ? [] : this.loaded) {
      if (problem) progress.notice('warning', `The extension ${nameOf(module)} is left out. ${problem.message}`)
    }
    const tools = this.all().flatMap(({ added }) => [...added.tool.values()])
    return Promise.resolve(tools.map((tool) => toolFor(tool, { runId, chat: plan.request.chat }, this.loader.mask)))
  }

  async prompt(): Promise<string[]> {
    await this.refresh().catch(() => {})
    return this.all().flatMap(({ added }) => added.fragments)
  }

  /** Those that the config names. */
  async list(): Promise<ExtensionSummary[]> {
    await this.refresh()
    return [...this.loaded]
      .filter(([module]) => module !== TELEGRAM)
      .map(([module, extension]) => ({ id: idOf(module), name: nameOf(module), module, ...extension.summary() }))
  }

  async add(file: string): Promise<void> {
    this.refuseInUse(file)
    await this.editModules((modules) => [...new Set([...modules, file])])
  }

  remove(id: string): Promise<void> {
    return this.editModules((modules) => modules.filter((module) => idOf(module) !== id))
  }

  /** Unset for a channel that is off, or has not said how it is. */
  async statusOf(channel: string): Promise<ServiceStatus | undefined> {
    await this.refresh()
    const problem = channel === 'telegram' ? this.loaded.get(TELEGRAM)?.problem : undefined
    if (problem) return { state: 'failed', text: problem.message }
    return this.all().flatMap((extension) => extension.channel(channel)?.status ?? [])[0]
  }

  /** Stops the runs first, so that chats and handlers hear how they ended. */
  close(): Promise<void> {
    return (this.closing ??= this.shutDown())
  }

  private async shutDown(): Promise<void> {
    clearInterval(this.recheck)
    const answered = this.switchboard.close()
    await Promise.all([this.runs.stopAll(), this.refreshing, this.watching?.then((stop) => stop())])
    await settlesWithin(LAST_REPLIES_MS, answered)
    await this.feed.told
    await Promise.all(this.all().map((extension) => extension.stop()))
    this.loaded.clear()
  }

  /** One at a time. */
  private refresh(): Promise<void> {
    const refreshed = this.refreshing.then(async () => {
      if (!this.closing) await this.follow(await this.workspace.config())
    })
    this.refreshing = refreshed.catch(() => {})
    return refreshed
  }

  private async follow(config: Config): Promise<void> {
    const { modules, config: tables } = config.extensions
    const drives = this.role === 'daemon'
    const wanted = new Set([...(drives && config.channels.telegram?.enabled === true ? [TELEGRAM] : []), ...modules])
    for (const module of [...this.loaded.keys()]) if (!wanted.has(module)) await this.unload(module)

    for (const module of wanted) {
      const name = module === TELEGRAM ? 'telegram' : nameOf(module)
      const settings = await this.loader.settingsFrom(tables[module] ?? tables[name])
      if (this.loaded.get(module)?.key === JSON.stringify(settings)) continue
      await this.unload(module)
      this.loaded.set(module, await this.loader.load(name, settings, () => this.find(module), this.all(), config))
      this.emit('change')
    }

    for (const extension of this.role ? this.all() : []) {
      extension.startServices()
      for (const name of drives ? extension.added.channel.keys() : []) {
        const table = config.channels[name]
        const settings = table && table.enabled !== false ? await this.loader.settingsFrom(table) : undefined
        await extension.drive(name, settings, this.switchboard.hostFor(name))
      }
    }
  }

  private async find(module: string): Promise<Register> {
    if (module === TELEGRAM) return (await import('../channels/telegram/channel.ts')).register
    this.refuseInUse(module)
    return importRegister(locate(module, this.named([]).beside))
  }

  /** A run that began before the config named `module` was not held to the rule. */
  private refuseInUse(module: string): void {
    const { runs } = this
    for (const { setup } of runs.goingIds.map((id) => runs.state(id))) {
      if (setup) refuseWritable(setup, this.named([module]))
    }
  }

  private async unload(module: string): Promise<void> {
    const extension = this.loaded.get(module)
    if (!extension) return
    this.loaded.delete(module)
    await extension.stop()
    this.emit('change')
  }

  private async editModules(change: (modules: string[]) => string[]): Promise<void> {
    const path = ['extensions', 'modules']
    await this.workspace.editConfig(({ extensions }) => [{ path, value: change(extensions.modules) }])
    await this.refresh()
  }

  /** Waits for a channel that is being opened afresh. */
  private async lineTo(name: string): Promise<Line | undefined> {
    const line = this.openLine(name)
    if (line) return line
    await this.refreshing
    const starting = this.all().flatMap((extension) => extension.channel(name)?.started ?? [])
    await settlesWithin(START_MS, Promise.all(starting))
    return this.openLine(name)
  }

  private openLine(name: string): Line | undefined {
    for (const extension of this.all()) {
      const running = extension.channel(name)
      if (!running?.service || running.stopping.aborted) continue
      return { channel: running.service, stopping: running.stopping, logger: extension.reporting.logger }
    }
    return undefined
  }

  private named(modules: string[]): Named {
    const { workspace } = this
    return { modules, configFile: workspace.configFile, beside: (path) => workspace.besideConfig(path) }
  }

  private all(): Extension[] {
    return [...this.loaded.values()]
  }
}

function idOf(module: string): string {
  return hash('sha256', module).slice(0, 16)
}
