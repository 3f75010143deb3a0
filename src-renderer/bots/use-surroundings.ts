import { useCallback } from 'react'
import { modelOf } from '../../src-main/contract/bot-changes.ts'
import type { BotSettings } from '../../src-main/contract/bot.ts'
import { call } from '../ipc/client.ts'
import { useAnswer } from '../ipc/use-answer.ts'
import { useServerNames } from '../mcp/store.ts'
import { useConfig, useDockerState } from '../settings/store.ts'
import { useBots, useTools } from '../workspace/store.ts'
import type { Surroundings } from './abilities.ts'
import { useBotDefaults } from './store.ts'

/** What, besides its own settings, decides what a bot can do. */
export function useSurroundings(settings: BotSettings): Surroundings {
  const defaults = useBotDefaults((query) => query.value)
  const tools = useTools((query) => query.value?.items)
  const bots = useBots((query) => query.value?.items)
  const servers = useServerNames((query) => query.value)
  const docker = useDockerState((query) => query.value)
  const hosts = useConfig((query) => query.value?.hosts)
  const model = modelOf(settings, defaults ?? {})

  // A new `defaults` means that the config may have changed, and with it the provider's address.
  const ask = useCallback(async () => {
    if (!defaults) return undefined
    return model ? call('models.destination', { model }).catch(() => null) : null
  }, [model, defaults])
  const destination = useAnswer(ask).value

  const sandbox = settings.sandbox ?? defaults?.sandbox
  const withoutDocker = sandbox === 'builtin' || (sandbox === 'auto' && docker?.ready === false)
  return { defaults, destination, tools: tools ?? [], bots, servers, sandbox, hosts, withoutDocker }
}
