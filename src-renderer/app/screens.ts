import { Activity, Bot, type LucideIcon } from 'lucide-react'
import type { ComponentType } from 'react'
import { BotsScreen } from '../bots/BotsScreen.tsx'
import { GoingCount } from '../runs/GoingCount.tsx'
import { RunsScreen } from '../runs/RunsScreen.tsx'
import type { ScreenName } from './navigation.ts'

interface Screen {
  Icon: LucideIcon
  View: ComponentType
  /** Shown at the end of its sidebar entry. */
  Badge?: ComponentType
}

/** In the sidebar's order. */
export const screens: Record<ScreenName, Screen> = {
  Bots: { Icon: Bot, View: BotsScreen },
  Runs: { Icon: Activity, View: RunsScreen, Badge: GoingCount },
}
