import { create } from 'zustand'
import type { SandboxSettings } from '../../src-main/contract/config-sandbox.ts'
import type { HostKind } from '../../src-main/contract/ipc/settings.ts'
import type { HostState } from '../../src-main/contract/sandbox-state.ts'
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

/** The card that Settings is to scroll to, once. */
export const useWantedHost = create<{ kind?: HostKind }>(() => ({}))

export function showHost(kind: HostKind): void {
  useWantedHost.setState({ kind })
  showSettings('Sandbox')
}

export async function setSandbox(settings: Partial<SandboxSettings>): Promise<void> {
  await call('settings.setSandbox', settings)
  await useConfig.getState().refresh()
}

/** The last test of each, with the settings that it was for. Only the user starts one. */
const useHostTests = create<Partial<Record<HostKind, { settings: string; state: HostState }>>>(() => ({}))

export const forgetHostTest = (kind: HostKind) => useHostTests.setState({ [kind]: undefined })

export async function testHost(kind: HostKind): Promise<void> {
  const settings = JSON.stringify((await call('settings.config')).hosts[kind])
  useHostTests.setState({ [kind]: { settings, state: await call('settings.testHost', { kind }) } })
}

/** Missing until the settings, as they are now, have been tested. */
export function useHostState(kind: HostKind): HostState | undefined {
  const settings = useConfig((query) => JSON.stringify(query.value?.hosts[kind]))
  const test = useHostTests((tests) => tests[kind])
  return test?.settings === settings ? test?.state : undefined
}
