import { z } from 'zod'
import { gives, takes } from './method.ts'

export type Dropped = { path: string; isFolder: boolean }

export const systemMethods = {
  /** Gives nothing when the user cancels. */
  'system.pickFolder': gives<string | undefined>(),
  'system.pickFiles': gives<string[]>(),
  /** Only the preload script calls this, with the paths of files that the user really dropped. */
  'system.admitDropped': takes(z.strictObject({ paths: z.array(z.string().min(1)) })).gives<Dropped[]>(),
  'system.openLink': takes(
    z.strictObject({ url: z.url({ protocol: /^https?$/, error: 'only web links can be opened' }) }),
  ),
  'system.copy': takes(z.strictObject({ text: z.string() })),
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
