import { z } from 'zod'
import { method } from './method.ts'

const droppedSchema = z.object({ path: z.string(), isFolder: z.boolean() })
export type Dropped = z.infer<typeof droppedSchema>

export const systemMethods = {
  /** Gives nothing when the user cancels. */
  'system.pickFolder': method(z.void(), z.string().optional()),
  'system.pickFiles': method(z.void(), z.array(z.string())),
  /** Only the preload script calls this, with the paths of files that the user really dropped. */
  'system.admitDropped': method(z.strictObject({ paths: z.array(z.string().min(1)) }), z.array(droppedSchema)),
  'system.openLink': method(
    z.strictObject({ url: z.url({ protocol: /^https?$/, error: 'only web links can be opened' }) }),
    z.void(),
  ),
  'system.copy': method(z.strictObject({ text: z.string() }), z.void()),
}

export const screenNames = ['Forms', 'Bots', 'Tools', 'Runs', 'Automations', 'Settings'] as const
export type ScreenName = (typeof screenNames)[number]

export type MenuCommand =
  | 'add-forms'
  | 'add-form-folder'
  | 'new-bot'
  | 'new-tool'
  | 'import-bot'
  | 'import-tool'
  | 'save'
  | 'find'
  | 'stop'
  | 'first-run'

export interface SystemPushes {
  /** The screen comes first, and then gets the command. */
  'system.menu': { screen?: ScreenName; command?: MenuCommand }
  /** Whoever changed the file: the app or another program. */
  'workspace.changed': { area: 'bots' | 'tools' | 'config' | 'content' }
}
