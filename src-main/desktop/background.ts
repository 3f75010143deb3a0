import { BrowserWindow, type Tray } from 'electron'
import type { Engine } from '../engine.ts'
import { push } from './ipc.ts'
import { openTray } from './tray.ts'

const LOOK_EVERY_MS = 2500

/** What the app does unasked, with or without its window. */
export class Background {
  private hasWork = false
  private lastSeen?: string
  private tray?: Tray

  constructor(private readonly engine: Engine) {}

  /** Whether closing the window must leave the app running. */
  get isNeeded(): boolean {
    return this.hasWork
  }

  /** Another process may add the first automation at any time, so this goes on looking. */
  async start(): Promise<void> {
    const look = async () => {
      await this.refresh().catch((error: unknown) => process.emitWarning(error as Error))
      setTimeout(() => void look(), LOOK_EVERY_MS)
    }
    await look()
    await this.engine.standBy()
  }

  async refresh(): Promise<void> {
    const automations = await this.engine.automationsIfAny()
    if (!automations) return
    await automations.start({ canAsk: true })
    this.hasWork = await automations.isActive()
    if (BrowserWindow.getAllWindows().length === 0) return
    const seen = JSON.stringify(await automations.list())
    if (seen !== this.lastSeen) push('automations.changed', undefined)
    this.lastSeen = seen
  }

  showTray(): void {
    if (this.tray?.isDestroyed() ?? true) this.tray = openTray()
  }
}
