import { useEffect, useEffectEvent } from 'react'
import type { MenuCommand } from '../../src-main/contract/ipc/system.ts'
import { listen } from '../ipc/client.ts'
import { goTo } from './navigation.ts'

const handlers = new Map<MenuCommand, () => void>()
/** A command waits here while its screen is still loading. */
let waiting: MenuCommand | undefined

listen('system.menu', ({ screen, command }) => {
  if (screen) goTo(screen)
  const handler = command && handlers.get(command)
  waiting = screen && !handler ? command : undefined
  handler?.()
})

/** Handles a menu item, and its shortcut, for as long as the component is shown. */
export function useMenuCommand(command: MenuCommand, action: () => void): void {
  const handle = useEffectEvent(action)
  useEffect(() => {
    handlers.set(command, () => handle())
    if (waiting === command) {
      waiting = undefined
      handle()
    }
    return () => void handlers.delete(command)
  }, [command])
}
