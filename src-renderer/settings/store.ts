import { call } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'

const PROBE_DELAY_MS = 300

/** Probes wait for this, so that they never hold up the first screen. */
export const windowIsUsable = new Promise<unknown>((resolve) =>
  setTimeout(() => requestIdleCallback(resolve, { timeout: 1000 }), PROBE_DELAY_MS),
)

export const useDockerState = createQuery(() => windowIsUsable.then(() => call('settings.docker')))
