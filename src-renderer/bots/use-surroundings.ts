import { useEffect, useState } from 'react'
import { modelOf } from '../../src-main/contract/bot-changes.ts'
import type { BotSettings } from '../../src-main/contract/bot.ts'
import { call } from '../ipc/client.ts'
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
  const [destination, setDestination] = useState<Surroundings['destination']>()
  const model = modelOf(settings, defaults ?? {})

  // A new `defaults` means that the config may have changed, and with it the provider's address.
  useEffect(() => {
    if (!defaults) return
    let isCurrent = true
    const asking = model ? call('models.destination', { model }).catch(() => null) : Promise.resolve(null)
    void asking.then((answer) => isCurrent && setDestination(answer))
    return () => void (isCurrent = false)
  }, [model, defaults])

  const sandbox = settings.sandbox ?? defaults?.sandbox
  const withoutDocker = sandbox === 'builtin' || (sandbox === 'auto' && docker?.ready === false)
  return { defaults, destination, tools: tools ?? [], bots, servers, sandbox, hosts, withoutDocker }
}
