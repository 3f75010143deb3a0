import type { Workspace } from './workspace.ts'

/** Creates and changes the user's tool files. */
export class ToolEditor {
  constructor(readonly workspace: Workspace) {}
}
