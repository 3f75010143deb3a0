import type { OpenedSandbox } from '../agent/environment.ts'
import { describeSandbox, type SandboxFacts } from '../agent/prompt.ts'
import { isUnconfined, kindOf } from '../common/sandbox-kinds.ts'
import { toolPrompt } from '../common/tool-words.ts'
import type { Skill } from '../contract/content.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { Admission, type RunServices } from './admission.ts'
import { rosterOf } from './delegate-tool.ts'
import { projectNotesIn } from './first-look.ts'
import { mayUse, promptAt, skillsOf, type Plan } from './plan.ts'
import type { Supplier } from './supplier.ts'
import { mayDelegate, type Specialist } from './team.ts'
import { withSandboxKind } from './workplace.ts'

export interface Situation {
  plan: Plan
  specialists: Specialist[]
  sandbox: Pick<OpenedSandbox, 'kind' | 'description'> & Partial<OpenedSandbox>
  suppliers: Supplier[]
  iterations: number
  depth: number
  followsUpIn?: SandboxFacts['followsUpIn']
}

export async function systemPromptFor(situation: Situation): Promise<string> {
  const { plan, specialists, sandbox, suppliers, iterations, depth, followsUpIn } = situation
  const { bot, request, content, settings, mount } = plan
  const { isManaged, hasSystem } = kindOf(sandbox.kind)
  const skills = skillsOf(plan)
  const fragments = await Promise.all(suppliers.map(async (supplier) => (await supplier.prompt?.()) ?? []))
  const parts = [
    bot.prompt,
    ...content.prompts.filter(({ path }) => path.startsWith('policies/')).map(({ text }) => text.trim()),
    mayDelegate(plan, depth) && rosterOf(plan, specialists, iterations),
    skills.length > 0 && mayUse(plan, 'activate_skill') && catalogueOf(skills),
    depth === 0 && request.chat && promptAt(content, `channels/${request.chat.channel}.md`),
    describeSandbox({
      sandbox: sandbox.description,
      mount,
      copiedPaths: plan.copies.map(({ sandboxPath }) => sandboxPath),
      network: !isManaged ? undefined : hasSystem ? settings.network : 'none',
      networkIsOpen: isUnconfined(sandbox.kind),
      hosts: settings.allow_hosts ?? [],
      asksForHosts: settings.ask_for_hosts ?? false,
      guardOff: settings.guard_off ?? [],
      appliesLater: sandbox.environment?.appliesLater,
      keepsOutputs: isManaged,
      followsUpIn,
      isChild: depth > 0,
    }),
    ...plan.tools
      .map(({ tool }) => tool.definition)
      .filter(({ provides }) => !provides || mayUse(plan, provides))
      .map(toolPrompt),
    ...fragments.flat(),
    // The run has warned of a file that cannot be read.
    mount && (await projectNotesIn(mount).catch(() => undefined)),
  ]
  const prompt = parts.filter(Boolean).join('\n\n')
  return sandbox.environment?.relocate?.(prompt) ?? prompt
}

function catalogueOf(skills: Skill[]): string {
  const lines = skills.map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, ' ')}`)
  return `# Skills\n\nWhen one of these fits the task, load it with activate_skill before you begin, and follow it.\n\n${lines.join('\n')}`
}

/** The one that a run of this request would begin with, for the window to show. */
export async function previewSystemPrompt(services: RunServices, request: RunRequest): Promise<string> {
  const admission = await Admission.of(services, request)
  const { plan, suppliers } = admission
  const specialists = await admission.specialists()
  const sandbox = await services.sandboxes.describe(plan.settings.sandbox)
  const start = { iterations: plan.settings.max_tool_iterations, depth: 0 }
  return systemPromptFor({ plan: withSandboxKind(plan, sandbox.kind), specialists, sandbox, suppliers, ...start })
}
