import { BrowserWindow, type Tray } from 'electron'
import { announceHost, hasAutomations } from '../automations/places.ts'
import type { Config } from '../contract/config.ts'
import type { Engine } from '../engine.ts'
import { warn } from '../platform/async.ts'
import { approveInPage } from './approvals.ts'
import { push } from './ipc.ts'
import { openTray } from './tray.ts'

const LOOK_EVERY_MS = 2500

/** Telegram must be turned on, and an extension's channel is on unless it is turned off. */
function opensChannel({ channels: { telegram, ...others }, extensions }: Config): boolean {
  const isAnyOn = Object.values(others).some(({ enabled }) => enabled !== false)
  return telegram?.enabled === true || (extensions.modules.length > 0 && isAnyOn)
}

/** What the app does unasked, with or without its window. */
export class Background {
  isStopped = false
  private hasWork = false
  private hasChannel = false
  private isLoaded = false
  private refreshing = Promise.resolve()
  private lastSeen?: string
  private tray?: Tray

  constructor(private readonly engine: Engine) {}

  /** Whether closing the window must leave the app running. */
  get isNeeded(): boolean {
    return this.hasWork || this.hasChannel
  }

  /** Another process may add the first automation at any time, so this goes on looking. */
  async start(): Promise<void> {
    const again = async () => {
      await this.refresh()
      setTimeout(() => void again(), LOOK_EVERY_MS)
    }
    await Promise.all([again(), this.followConfig()])
    await announceHost(this.engine.workspace.home).catch(warn)
  }

  /** With a mistake in the config, channels stay as they were. */
  async followConfig(): Promise<void> {
    this.hasChannel = await this.engine.workspace.config().then(opensChannel, () => this.hasChannel)
  }

  startWithoutWindow(): void {
    this.showTray()
    void this.start()
  }

  /** One at a time, so that an older answer cannot replace a newer one. Never rejects. */
  refresh(): Promise<void> {
    return (this.refreshing = this.refreshing.then(() => this.look()).catch(warn))
  }

  private async look(): Promise<void> {
    this.isLoaded ||= await hasAutomations(this.engine.workspace.home)
    if (!this.isLoaded || this.isStopped) return
    const automations = await this.engine.automations()
    await automations.start({ approve: approveInPage })
    this.hasWork = await automations.isActive()
    if (BrowserWindow.getAllWindows().length === 0) return
    const seen = JSON.stringify(await automations.list())
    if (seen !== this.lastSeen) push('automations.changed', undefined)
    this.lastSeen = seen
  }

  /** Before the engine closes, so that nothing starts it again. */
  stop(): void {
    this.isStopped = true
  }

  showTray(): void {
    this.tray ??= openTray()
  }
}
