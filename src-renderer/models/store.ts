import { queryOptions } from '@tanstack/react-query'
import { create } from 'zustand'
import { type ModelList, type PullProgress } from '../../src-main/contract/ipc/models.ts'
import { call, listen, problemOf } from '../ipc/client.ts'
import { invalidate, refresh, sharedQuery } from '../ipc/queries.ts'
import { windowIsUsable } from '../settings/store.ts'

export const OLLAMA = 'ollama-local'

export const providersQuery = sharedQuery('models.providers', ['config'], { waitFor: windowIsUsable })
export const readinessQuery = sharedQuery('models.readiness', ['config'], { waitFor: windowIsUsable })

export const usePull = create<{ progress?: PullProgress }>(() => ({}))
listen('models.pulling', ({ progress }) => {
  const startsOrEnds = !progress !== !usePull.getState().progress
  usePull.setState({ progress })
  if (startsOrEnds) invalidate('model-download')
})

/** A provider's live list. A failure is a list with a problem. */
export function modelListQuery(provider: string) {
  return queryOptions({
    queryKey: ['models.list', provider],
    queryFn: (): Promise<ModelList> =>
      windowIsUsable
        .then(() => call('models.list', { provider }))
        .catch((error) => ({ models: [], problem: problemOf(error) })),
    meta: { refetchOn: ['focus', 'model-download'] },
  })
}

export function refreshModels(): Promise<void> {
  // This one may have to wait for a keyring or a server.
  void refresh(readinessQuery)
  return refresh(providersQuery)
}

export function modelId(provider: string, name: string): string {
  return `${provider === OLLAMA ? 'ollama' : provider}/${name}`
}

export function providerOf(model = ''): string {
  const [provider = ''] = model.split('/')
  return provider === 'ollama' ? OLLAMA : provider
}
