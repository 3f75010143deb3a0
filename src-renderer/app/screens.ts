import { Activity, Bot, CalendarClock, ScanText, Settings, Wrench, type LucideIcon } from 'lucide-react'
import type { ComponentType } from 'react'
import type { ScreenName } from '../../src-main/contract/ipc/system.ts'
import { FormsScreen } from '../forms/FormsScreen.tsx'
import { ActiveRunCount } from '../runs/ActiveRunCount.tsx'
import { lazyComponent } from '../ui/lazy-component.tsx'

const PRELOAD_AFTER_MS = 500

interface Screen {
  Icon: LucideIcon
  View: ComponentType
  /** Shown at the end of its sidebar entry. */
  Badge?: ComponentType
}

// Only the first screen is loaded at the start.
const BotsScreen = lazyComponent(async () => (await import('../bots/BotsScreen.tsx')).BotsScreen)
const ToolsScreen = lazyComponent(async () => (await import('../tools/ToolsScreen.tsx')).ToolsScreen)
const RunsScreen = lazyComponent(async () => (await import('../runs/RunsScreen.tsx')).RunsScreen)
const AutomationsScreen = lazyComponent(
  async () => (await import('../automations/AutomationsScreen.tsx')).AutomationsScreen,
)
const SettingsScreen = lazyComponent(async () => (await import('../settings/SettingsScreen.tsx')).SettingsScreen)

// Runs is large, and is where starting any bot leads, so it loads once the start is over.
setTimeout(() => requestIdleCallback(() => void RunsScreen.preload()), PRELOAD_AFTER_MS)

export const screens: Record<ScreenName, Screen> = {
  Forms: { Icon: ScanText, View: FormsScreen },
  Bots: { Icon: Bot, View: BotsScreen },
  Tools: { Icon: Wrench, View: ToolsScreen },
  Runs: { Icon: Activity, View: RunsScreen, Badge: ActiveRunCount },
  Automations: { Icon: CalendarClock, View: AutomationsScreen },
  Settings: { Icon: Settings, View: SettingsScreen },
}
