import type { Watch } from './agent/environment.ts'
import type { AskConsent } from './contract/consent.ts'
import type { RunRequest } from './contract/run-request.ts'
import type { ToolFile } from './contract/tool-definition.ts'
import type { Sandboxes } from './environments/sandboxes.ts'
import { confirmTools } from './runs/consents.ts'
import { specFrom } from './runs/plan.ts'
import { needsOf } from './tools/tool-needs.ts'
import { verifyTool } from './tools/verify.ts'
import type { Workspace } from './workspace/workspace.ts'

export type { Progress } from './agent/environment.ts'

export interface VerifyOptions extends Watch, Pick<RunRequest, 'image' | 'installNetwork' | 'sandbox'> {
  /** Installs again, though the install list has not changed. */
  rebuild?: boolean
  ask?: AskConsent
}

/** Puts a tool in a sandbox of its own, with no bot. */
export class Workbench {
  constructor(
    private readonly workspace: Workspace,
    private readonly sandboxes: Sandboxes,
  ) {}

  async verify(tool: ToolFile, options: VerifyOptions): Promise<void> {
    const { workspace, sandboxes } = this
    const [config, needs] = await Promise.all([workspace.config(), needsOf(tool, (name) => workspace.variable(name))])
    if (options.ask) await confirmTools([needs], workspace.grants, options.ask)
    if (options.rebuild) await sandboxes.forgetTool(tool.definition.name)
    const spec = { ...specFrom(config, options), installations: [needs.installation] }
    const { environment } = await sandboxes.open(options.sandbox ?? config.sandbox.kind, spec, options.progress)
    await verifyTool(environment, needs, options)
  }

  /** Ends all that is going, and resolves when its sandboxes are gone. */
  close(): Promise<void> {
    return Promise.resolve()
  }
}
