import type { Model } from '../agent/model.ts'
import type { Tool } from '../agent/tool.ts'
import type { Sandbox } from '../tools/command-runner.ts'
import { readFormTool, type FormAccess } from '../tools/read-form-tool.ts'
import { shellTool } from '../tools/shell-tool.ts'
import type { Plan } from './plan.ts'

export interface ToolboxParts {
  plan: Plan
  model: Model
  sandbox: Sandbox
  forms: FormAccess
  /** The workspace folder. */
  home: string
  signal: AbortSignal
}

export interface Toolbox {
  tools: Tool[]
  /** Undoes what was set up outside the sandbox. Never rejects. */
  close(): Promise<void>
}

/** The tools of one bot in a run. */
export function toolboxFor({ plan, sandbox, forms }: ToolboxParts): Promise<Toolbox> {
  const tools = [shellTool(sandbox, plan.shell), readFormTool(sandbox, forms)]
  return Promise.resolve({ tools, close: () => Promise.resolve() })
}
