import type { ScreenName } from '../../src-main/contract/ipc/system.ts'
import { createSessionStore } from '../ui/stores.ts'

export const useNavigation = createSessionStore<{ screen: ScreenName }>('navigation', { screen: 'Forms' })

export function goTo(screen: ScreenName): void {
  useNavigation.setState({ screen })
}
