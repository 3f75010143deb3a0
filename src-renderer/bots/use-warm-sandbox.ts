import { useQuery } from '@tanstack/react-query'
import { useEffect, useEffectEvent } from 'react'
import { networkOf } from '../../src-main/common/bot-settings.ts'
import type { BotChanges, ShownBot } from '../../src-main/contract/bot.ts'
import { call } from '../ipc/client.ts'
import { dockerQuery, windowIsUsable } from '../settings/store.ts'
import { toolsQuery } from '../workspace/queries.ts'
import { botDefaultsQuery, changesOf } from './store.ts'

const WARM_DELAY_MS = 500

/** The sandbox stays when the user leaves the screen, since starting a run does that. With no bot, it goes. */
export function useWarmSandbox(bot?: ShownBot, once: BotChanges = {}): void {
  const { folder, access, tools, sandbox, image } = bot?.settings ?? {}
  const network = networkOf(bot?.settings ?? {})
  const shape = JSON.stringify([bot?.id, folder, access, tools, network, sandbox, image])
  // The config or a tool may have changed even when these answers have not.
  const defaultsFetchedAt = useQuery(botDefaultsQuery).dataUpdatedAt
  const toolsFetchedAt = useQuery(toolsQuery).dataUpdatedAt
  const hasDocker = useQuery(dockerQuery).data?.ready

  // What is wrong shows when the run starts.
  const warm = useEffectEvent(() =>
    call('bots.warm', { bot: bot?.id, changes: bot && { ...changesOf(bot.id), ...once } }).catch(() => {}),
  )

  useEffect(() => {
    const timer = setTimeout(() => void windowIsUsable.then(() => warm()), WARM_DELAY_MS)
    return () => clearTimeout(timer)
  }, [shape, defaultsFetchedAt, toolsFetchedAt, hasDocker])
}
