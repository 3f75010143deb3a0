import { call } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'

export const useBots = createQuery(() => call('bots.list'), 'bots')
export const useTools = createQuery(() => call('tools.list'), 'tools')
export const useDefaultModel = createQuery(() => call('models.default'), 'config')
