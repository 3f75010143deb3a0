import { useQuery } from '@tanstack/react-query'
import { create } from 'zustand'
import type { SandboxSettings } from '../../src-main/contract/config.ts'
import type { HostKind, HostState } from '../../src-main/contract/ipc/settings.ts'
import { goTo } from '../app/navigation.ts'
import { call } from '../ipc/client.ts'
import { refresh, sharedQuery } from '../ipc/queries.ts'
import { createSessionStore } from '../ui/stores.ts'

const PROBE_DELAY_MS = 300

/** Probes wait for this, so that they never hold up the first screen. */
export const windowIsUsable = new Promise<unknown>((resolve) =>
  setTimeout(() => requestIdleCallback(resolve, { timeout: 1000 }), PROBE_DELAY_MS),
)

export const dockerQuery = sharedQuery('settings.docker', [], { waitFor: windowIsUsable })
export const configQuery = sharedQuery('settings.config', ['config'], { waitFor: windowIsUsable })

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
export const useSection = createSessionStore<{ section: Section; provider?: string }>('settings-section', {
  section: 'Models',
})

/** `provider` is the one whose details are unfolded. */
export function showSettings(section: Section, provider?: string): void {
  useSection.setState({ section, provider })
  goTo('Settings')
}

/** The card that Settings is to scroll to, once. */
export const useHostToShow = create<{ kind?: HostKind }>(() => ({}))

export function showHost(kind: HostKind): void {
  useHostToShow.setState({ kind })
  showSettings('Sandbox')
}

export async function setSandbox(settings: Partial<SandboxSettings>): Promise<void> {
  await call('settings.setSandbox', settings)
  await refresh(configQuery)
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
  const settings = JSON.stringify(useQuery(configQuery).data?.hosts[kind])
  const test = useHostTests((tests) => tests[kind])
  return test?.settings === settings ? test?.state : undefined
}
