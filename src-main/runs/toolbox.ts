import type { Model } from '../agent/model.ts'
import type { Tool } from '../agent/tool.ts'
import { callName } from '../common/tool-template.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import type { Sandbox } from '../tools/command-runner.ts'
import { editFileTool } from '../tools/edit-file-tool.ts'
import { leaseHostTool, type Lease } from '../tools/host/host-tool.ts'
import { templateTool } from '../tools/host/template-tool.ts'
import { memoryTool } from '../tools/memory-tool.ts'
import { readDocumentTool, type DocumentAccess } from '../tools/read-document-tool.ts'
import { readFormTool, type FormAccess } from '../tools/read-form-tool.ts'
import { shellTool, withMemoryCommand } from '../tools/shell-tool.ts'
import { skillTool } from '../tools/skill-tool.ts'
import { viewImageTool } from '../tools/view-image-tool.ts'
import { writeDocumentTools } from '../tools/write-document-tools.ts'
import { notesFolder } from '../workspace/notes.ts'
import { mayUse, needsApproval, skillsOf, type Plan } from './plan.ts'

const VISION_PATIENCE_MS = 3000

export interface ToolboxParts {
  plan: Plan
  model: Model
  sandbox: Sandbox
  forms: FormAccess
  documents: DocumentAccess
  /** The workspace folder. */
  home: string
  signal: AbortSignal
}

export interface Toolbox {
  tools: Tool[]
  /** Undoes what was set up outside the sandbox. Never rejects. */
  close(): Promise<void>
}

/** The tools of one bot in a run. Its external tools are installed here, and uninstalled again if this rejects. */
export async function toolboxFor({
  plan,
  model,
  sandbox,
  forms,
  documents,
  home,
  signal,
}: ToolboxParts): Promise<Toolbox> {
  const { progress } = sandbox
  const timeoutSeconds = plan.config.runtime.command_timeout_seconds
  const shell = shellTool(sandbox, timeoutSeconds, plan.settings.guard_off)
  const keepsNotes = plan.tools.some(({ tool }) => tool.definition.provides === 'memory')
  const memory = keepsNotes ? memoryTool(notesFolder(home, plan.bot.id), progress) : undefined
  // The shell must not be a way round the rules for the memory tool.
  const isFree = mayUse(plan, 'memory') && !needsApproval(plan, 'memory')
  const tools: Tool[] = [
    memory && isFree ? withMemoryCommand(shell, memory) : shell,
    editFileTool(sandbox),
    readFormTool(sandbox, forms),
    readDocumentTool(sandbox, documents),
    ...writeDocumentTools(sandbox, documents),
  ]
  if (await maySeePictures(model, signal)) tools.push(viewImageTool(sandbox))
  if (memory) tools.push(memory)
  if (skillsOf(plan).length > 0) tools.push(skillTool(sandbox, skillsOf(plan)))

  const leases: Lease[] = []
  async function close(): Promise<void> {
    for (const lease of leases.splice(0).reverse()) {
      await lease.release().catch((error: unknown) => progress.notice('warning', messageOf(error)))
    }
  }
  try {
    for (const needs of plan.tools.filter(({ host }) => host)) {
      const { definition } = needs.tool
      const isCallable = Boolean(definition.command?.length)
      if (isCallable && tools.some(({ name }) => name === callName(definition.name))) {
        const message = `The model would know two tools as "${callName(definition.name)}".`
        throw new InputError('tool-name-taken', message, `Rename "${definition.name}", with letters from A to Z.`)
      }
      const lease = await leaseHostTool(needs, { progress, signal })
      leases.push(lease)
      if (isCallable) tools.push(templateTool(definition, lease.tool, sandbox, timeoutSeconds))
    }
  } catch (error) {
    await close()
    throw error
  }
  return { tools, close }
}

/** Only a clear no withholds the tool, since the loop copes with a model that rejects a picture. */
async function maySeePictures(model: Model, signal: AbortSignal): Promise<boolean> {
  const patience = AbortSignal.any([signal, AbortSignal.timeout(VISION_PATIENCE_MS)])
  return (await model.seesPictures?.(patience).catch(() => true)) ?? true
}
