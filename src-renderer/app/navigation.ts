import type { ScreenName } from '../../src-main/contract/ipc/system.ts'
import { createLastingStore } from '../ui/lasting-store.ts'

export const useNavigation = createLastingStore<{ screen: ScreenName }>('navigation', { screen: 'Forms' })

export function goTo(screen: ScreenName): void {
  useNavigation.setState({ screen })
}
