import type { Workspace } from './workspace.ts'

/** Creates and changes the user's bot files. */
export class BotEditor {
  constructor(readonly workspace: Workspace) {}
}
