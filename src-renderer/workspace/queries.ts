import { sharedQuery } from '../ipc/queries.ts'

export const botsQuery = sharedQuery('bots.list', ['bots'])
export const toolsQuery = sharedQuery('tools.list', ['tools'])
export const defaultModelQuery = sharedQuery('models.default', ['config'])

export const contentQuery = sharedQuery('content.list', ['content', 'config'])
