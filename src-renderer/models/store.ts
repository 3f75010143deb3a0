import { create } from 'zustand'
import type { PullProgress } from '../../src-main/contract/ipc/models.ts'
import { call, listen } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { windowIsUsable } from '../settings/store.ts'

export const OLLAMA = 'ollama-local'

export const useProviders = createQuery(() => windowIsUsable.then(() => call('models.providers')), 'config')
export const useReadiness = createQuery(() => windowIsUsable.then(() => call('models.readiness')), 'config')

export const usePull = create<{ progress?: PullProgress }>(() => ({}))
listen('models.pulling', ({ progress }) => usePull.setState({ progress }))

export function refreshModels(): Promise<void> {
  // This one may have to wait for a keyring or a server.
  void useReadiness.getState().refresh()
  return useProviders.getState().refresh()
}

export function modelId(provider: string, name: string): string {
  return `${provider === OLLAMA ? 'ollama' : provider}/${name}`
}

export function providerOf(model = ''): string {
  const [provider = ''] = model.split('/')
  return provider === 'ollama' ? OLLAMA : provider
}
