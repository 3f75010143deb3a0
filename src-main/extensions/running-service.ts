import { messageOf } from '../contract/errors.ts'
import type { ServiceStatus } from '../contract/ipc/extensions.ts'
import type { ExtensionContext, Service } from '../extension-api.ts'
import { settlesWithin } from './patience.ts'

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
