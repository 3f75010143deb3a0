import { messageOf, type Problem } from '../contract/errors.ts'
import type { ExtensionSummary, ServiceStatus } from '../contract/ipc/extensions.ts'
import type { Channel, ChannelHost, ExtensionContext, Service } from '../extension-api.ts'
import { settlesWithin } from '../platform/async.ts'
import type { Additions } from './registration.ts'

const STOP_MS = 5000

export interface Reporting {
  logger: ExtensionContext['logger']
  mask: (text: string) => string
  onChange: () => void
}

/** A service or a channel, whose failures are reported and go no further. */
export class RunningService<Kind extends Service = Service> {
  /** Never rejects. */
  readonly started: Promise<void>
  status?: ServiceStatus
  /** Unset when it has failed to start. */
  service?: Kind
  private readonly stopper = new AbortController()
  readonly stopping = this.stopper.signal

  constructor(
    private readonly label: string,
    open: (setStatus: (state: ServiceStatus['state'], text: string) => void) => Kind | Promise<Kind>,
    private readonly reporting: Reporting,
  ) {
    this.started = Promise.resolve()
      .then(() => open((state, text) => this.setStatus(state, text)))
      .then(async (service) => void (await (this.service = service).start()))
      .catch((error: unknown) => {
        this.service = undefined
        this.setStatus('failed', `${label} did not start: ${messageOf(error)}`)
      })
  }

  async stop(): Promise<void> {
    const { logger } = this.reporting
    this.stopper.abort()
    // A `start` that never returns may be waiting for this very `stop`.
    await settlesWithin(STOP_MS / 5, this.started)
    const stopped = Promise.resolve()
      .then(() => this.service?.stop())
      .catch((error: unknown) => logger.error(`${this.label} did not stop:`, error))
    if (!(await settlesWithin(STOP_MS, stopped))) logger.warn(`${this.label} is slow to stop, and is left behind.`)
  }

  private setStatus(state: ServiceStatus['state'], given: string): void {
    const { logger, mask, onChange } = this.reporting
    const text = mask(String(given))
    if (this.status?.state === state && this.status.text === text) return
    this.status = { state, text }
    logger[state === 'failed' ? 'error' : 'info'](text)
    onChange()
  }
}

const DRAIN_MS = 2000

/** A table of the config with its secrets filled in, or why that failed. */
export type Settings = { config: Record<string, unknown>; problem?: undefined } | { problem: Problem }

/** One module as it was loaded, with those of its services and channels that are going. */
export class Extension {
  private services?: RunningService[]
  private readonly channels = new Map<string, { key: string; running: RunningService<Channel> }>()

  /** It is loaded afresh when `key` changes. */
  constructor(
    readonly key: string,
    readonly added: Additions,
    readonly reporting: Reporting,
    readonly problem?: Problem,
  ) {}

  get started(): Promise<unknown> {
    return Promise.all(this.running().map(({ started }) => started))
  }

  startServices(): void {
    this.services ??= this.added.services.map(
      (service) => new RunningService('A service', () => service, this.reporting),
    )
  }

  /** Starts, restarts or stops the channel, so that it is as `settings` say. */
  async drive(name: string, settings: Settings | undefined, host: Omit<ChannelHost, 'config' | 'setStatus'>) {
    const key = JSON.stringify(settings)
    const earlier = this.channels.get(name)
    if (earlier?.key === key) return
    await earlier?.running.stop()
    this.channels.delete(name)
    const open = this.added.channel.get(name)
    if (!settings || !open) return
    const running = new RunningService(
      `The channel ${name}`,
      (setStatus) => {
        if (settings.problem) throw new Error(`${settings.problem.message} ${settings.problem.hint ?? ''}`)
        return open({ ...host, config: settings.config, setStatus })
      },
      this.reporting,
    )
    this.channels.set(name, { key, running })
  }

  channel(name: string): RunningService<Channel> | undefined {
    return this.channels.get(name)?.running
  }

  summary(): Pick<ExtensionSummary, 'adds' | 'problem' | 'statuses'> {
    const { tool, channel, provider, environment, subscribers, services, fragments } = this.added
    const named = Object.entries({ Tool: tool, Channel: channel, 'Model provider': provider, Environment: environment })
    const counted = Object.entries({ 'event handler': subscribers, service: services, 'prompt fragment': fragments })
    const adds = [
      ...named.flatMap(([kind, all]) => [...all.keys()].map((name) => `${kind} ${name}`)),
      ...counted.flatMap(([kind, { length }]) => (length > 0 ? `${length} ${kind}${length > 1 ? 's' : ''}` : [])),
    ]
    const statuses = this.running().flatMap(({ status }): ServiceStatus[] => (status ? [status] : []))
    return { adds, problem: this.problem, statuses }
  }

  /** Handlers come first, since they may need a service. */
  async stop(): Promise<void> {
    await settlesWithin(DRAIN_MS, Promise.all(this.added.subscribers.map(({ drained }) => drained)))
    await Promise.all(this.running().map((running) => running.stop()))
  }

  private running(): RunningService[] {
    return [...(this.services ?? []), ...[...this.channels.values()].map(({ running }) => running)]
  }
}
