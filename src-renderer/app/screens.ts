import { Activity, Bot, CalendarClock, ScanText, Settings, Wrench, type LucideIcon } from 'lucide-react'
import type { ComponentType } from 'react'
import type { ScreenName } from '../../src-main/contract/ipc/system.ts'
import { FormsScreen } from '../forms/FormsScreen.tsx'
import { GoingCount } from '../runs/GoingCount.tsx'
import { onDemand } from '../ui/on-demand.tsx'

const PRELOAD_AFTER_MS = 500

interface Screen {
  Icon: LucideIcon
  View: ComponentType
  /** Shown at the end of its sidebar entry. */
  Badge?: ComponentType
}

// Only the first screen is loaded at the start.
const BotsScreen = onDemand(async () => (await import('../bots/BotsScreen.tsx')).BotsScreen)
const ToolsScreen = onDemand(async () => (await import('../tools/ToolsScreen.tsx')).ToolsScreen)
const RunsScreen = onDemand(async () => (await import('../runs/RunsScreen.tsx')).RunsScreen)
const AutomationsScreen = onDemand(async () => (await import('../automations/AutomationsScreen.tsx')).AutomationsScreen)
const SettingsScreen = onDemand(async () => (await import('../settings/SettingsScreen.tsx')).SettingsScreen)

// Runs is large, and is where starting any bot leads, so it loads once the start is over.
setTimeout(() => requestIdleCallback(() => void RunsScreen.preload()), PRELOAD_AFTER_MS)

export const screens: Record<ScreenName, Screen> = {
  Forms: { Icon: ScanText, View: FormsScreen },
  Bots: { Icon: Bot, View: BotsScreen },
  Tools: { Icon: Wrench, View: ToolsScreen },
  Runs: { Icon: Activity, View: RunsScreen, Badge: GoingCount },
  Automations: { Icon: CalendarClock, View: AutomationsScreen },
  Settings: { Icon: Settings, View: SettingsScreen },
}
