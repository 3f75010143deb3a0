import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { modelOf } from '../../src-main/common/bot-settings.ts'
import { kindOf } from '../../src-main/common/sandbox-kinds.ts'
import type { BotSettings } from '../../src-main/contract/bot.ts'
import { call } from '../ipc/client.ts'
import { serverNamesQuery } from '../mcp/queries.ts'
import { configQuery, dockerQuery } from '../settings/store.ts'
import { botsQuery, toolsQuery } from '../workspace/queries.ts'
import type { BotContext } from './abilities.ts'
import { botDefaultsQuery } from './store.ts'

/** What, besides its own settings, decides what a bot can do. */
export function useBotContext(settings: BotSettings): BotContext {
  const defaults = useQuery(botDefaultsQuery).data
  const tools = useQuery(toolsQuery).data?.items
  const bots = useQuery(botsQuery).data?.items
  const servers = useQuery(serverNamesQuery).data
  const docker = useQuery(dockerQuery).data
  const hosts = useQuery(configQuery).data?.hosts
  const model = modelOf(settings, defaults ?? {})

  const { data: destination } = useQuery({
    queryKey: ['models.destination', model],
    queryFn: () => (model ? call('models.destination', { model }).catch(() => null) : null),
    enabled: defaults !== undefined,
    placeholderData: keepPreviousData,
    meta: { refetchOn: ['focus', 'config'] },
  })

  const sandbox = settings.sandbox ?? defaults?.sandbox
  const { hasSystem, fallsBack } = kindOf(sandbox)
  const withoutDocker = sandbox !== undefined && (!hasSystem || (fallsBack && docker?.ready === false))
  return { defaults, destination, tools: tools ?? [], bots, servers, sandbox, hosts, withoutDocker }
}
