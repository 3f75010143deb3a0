import { useEffect, useEffectEvent } from 'react'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import { call } from '../ipc/client.ts'
import { useDockerState, windowIsUsable } from '../settings/store.ts'
import { useTools } from '../workspace/store.ts'
import { changesOf, useBotDefaults } from './store.ts'

const WARM_DELAY_MS = 500

/** The sandbox stays when the user leaves the screen, since starting a run does that. */
export function useWarmSandbox(bot: ShownBot | undefined): void {
  const { folder, access, tools, network, sandbox, image } = bot?.settings ?? {}
  const shape = JSON.stringify([bot?.id, folder, access, tools, network, sandbox, image])
  const defaults = useBotDefaults((query) => query.value)
  const definitions = useTools((query) => query.value)
  const hasDocker = useDockerState((query) => query.value?.ready)

  // What is wrong shows when the run starts.
  const warm = useEffectEvent(() =>
    call('bots.warm', { bot: bot?.id, changes: bot && changesOf(bot.id) }).catch(() => {}),
  )

  useEffect(() => {
    const timer = setTimeout(() => void windowIsUsable.then(() => warm()), WARM_DELAY_MS)
    return () => clearTimeout(timer)
  }, [shape, defaults, definitions, hasDocker])
}
