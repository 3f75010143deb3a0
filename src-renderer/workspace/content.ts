import { call } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'

export const useContent = createQuery(() => call('content.list'), 'content', 'config')
