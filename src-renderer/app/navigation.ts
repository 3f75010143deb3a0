import { createLastingStore } from '../ui/lasting-store.ts'

export type ScreenName = 'Bots' | 'Runs'

export const useNavigation = createLastingStore<{ screen: ScreenName }>('navigation', { screen: 'Bots' })

export function goTo(screen: ScreenName): void {
  useNavigation.setState({ screen })
}
