import type { OpenedSandbox } from '../agent/environment.ts'
import { describeSandbox } from '../agent/prompt.ts'
import type { Supplier } from '../agent/supplier.ts'
import type { Skill } from '../contract/content.ts'
import { isUnconfined } from '../contract/sandbox-kinds.ts'
import { toolPrompt } from '../contract/tool-prompt.ts'
import { rosterOf } from './delegate-tool.ts'
import { mayUse } from './guidance.ts'
import type { Plan } from './plan.ts'
import { mayDelegate, type Specialist } from './team.ts'

export interface Situation {
  plan: Plan
  reach: Specialist[]
  sandbox: Pick<OpenedSandbox, 'kind' | 'description'> & Partial<OpenedSandbox>
  suppliers: Supplier[]
  iterations: number
  depth: number
  followsUp: boolean
}

/** The window shows the very same. */
export async function systemPromptFor(situation: Situation): Promise<string> {
  const { plan, reach, sandbox, suppliers, iterations, depth, followsUp } = situation
  const { bot, guidance, spec } = plan
  const fragments = await Promise.all(suppliers.map(async (supplier) => (await supplier.prompt?.(bot)) ?? []))
  const parts = [
    bot.prompt,
    ...guidance.policies,
    mayDelegate(plan, depth) && rosterOf(plan, reach, iterations),
    guidance.skills.length > 0 && mayUse(guidance, 'activate_skill') && catalogueOf(guidance.skills),
    depth === 0 && guidance.channel,
    describeSandbox({
      sandbox: sandbox.description,
      mount: spec.mount,
      copiedPaths: plan.copies.map(({ sandboxPath }) => sandboxPath),
      network: sandbox.kind === 'custom' ? undefined : sandbox.kind === 'builtin' ? 'none' : spec.network,
      networkIsOpen: isUnconfined(sandbox.kind),
      appliesLater: sandbox.environment?.appliesLater,
      keepsOutputs: sandbox.kind !== 'custom',
      followsUp,
      isChild: depth > 0,
    }),
    ...plan.tools
      .map(({ tool }) => tool.definition)
      .filter(({ provides }) => !provides || mayUse(guidance, provides))
      .map(toolPrompt),
    ...fragments.flat(),
  ]
  const prompt = parts.filter(Boolean).join('\n\n')
  return sandbox.environment?.relocate?.(prompt) ?? prompt
}

function catalogueOf(skills: Skill[]): string {
  const lines = skills.map(({ name, description }) => `- ${name}: ${description.replace(/\s+/g, ' ')}`)
  return `# Skills\n\nWhen one of these fits the task, load it with activate_skill before you begin, and follow it.\n\n${lines.join('\n')}`
}
