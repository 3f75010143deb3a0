import type { SandboxSettings } from '../../src-main/contract/config-sandbox.ts'
import { goTo } from '../app/navigation.ts'
import { call } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { createLastingStore } from '../ui/lasting-store.ts'

const PROBE_DELAY_MS = 300

/** Probes wait for this, so that they never hold up the first screen. */
export const windowIsUsable = new Promise<unknown>((resolve) =>
  setTimeout(() => requestIdleCallback(resolve, { timeout: 1000 }), PROBE_DELAY_MS),
)

export const useDockerState = createQuery(() => windowIsUsable.then(() => call('settings.docker')))
export const useConfig = createQuery(() => windowIsUsable.then(() => call('settings.config')), 'config')

export type Section =
  | 'Models'
  | 'Rules'
  | 'Prompts'
  | 'Skills'
  | 'MCP servers'
  | 'Secrets'
  | 'Sandbox'
  | 'Extensions'
  | 'Telegram'
  | 'Languages'
export const useSection = createLastingStore<{ section: Section; provider?: string }>('settings-section', {
  section: 'Models',
})

/** `provider` is the one whose details are unfolded. */
export function showSettings(section: Section, provider?: string): void {
  useSection.setState({ section, provider })
  goTo('Settings')
}

export async function setSandbox(settings: Partial<SandboxSettings>): Promise<void> {
  await call('settings.setSandbox', settings)
  await useConfig.getState().refresh()
}
