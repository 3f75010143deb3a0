import { z } from 'zod'
import type { Tool } from '../agent/tool.ts'
import type { Observation } from '../contract/run-events.ts'
import { iterationsSchema, type Access } from '../contract/settings.ts'
import { toolName } from '../tools/tool-needs.ts'
import type { Plan } from './plan.ts'
import { within, type Specialist } from './team.ts'

const input = z.object({
  task: z.string().regex(/\S/).describe('All that the child needs to know. It sees nothing of your conversation.'),
  bot: z.string().nullish().describe('The name of a specialist. Leave it out for a helper with your own tools.'),
  max_iterations: iterationsSchema.nullish().describe('The most replies that the child may give.'),
})

export interface Delegation {
  task: string
  specialist?: Specialist
  maxIterations?: number
}

const ACCESS: Record<Access, string> = {
  'read-only': 'cannot change the folder',
  review: 'changes are reviewed by the user',
  'auto-apply': 'can change the folder',
  'read-write': 'can change the folder',
}

export function delegateTool(
  specialists: Specialist[],
  delegate: (delegation: Delegation) => Promise<Observation>,
): Tool<z.infer<typeof input>> {
  const named = (name: string) => {
    const is = (other: string) => other.toLowerCase() === name.trim().toLowerCase()
    return specialists.find(({ plan }) => is(plan.bot.id)) ?? specialists.find(({ plan }) => is(plan.settings.name))
  }
  return {
    name: 'delegate',
    description:
      'Hands one part of the job to a child bot, waits for it, and returns its report. ' +
      'Each reply of the child counts against your own limit, so keep some back to check the work and to answer.',
    input,
    summarize: ({ task, bot }) => `delegate${bot ? ` to ${bot}` : ''}: ${task}`,
    refuse({ bot }) {
      if (!bot || named(bot)) return undefined
      const names = specialists.map(({ plan }) => plan.bot.id).join(', ') || 'none'
      return { status: 'failed', text: `You cannot delegate to "${bot}". Your specialists are: ${names}.` }
    },
    run: ({ task, bot, max_iterations }) =>
      delegate({ task, specialist: bot ? named(bot) : undefined, maxIterations: max_iterations ?? undefined }),
  }
}

/** For the system prompt. */
export function rosterOf(parent: Plan, specialists: Specialist[], iterations: number): string {
  const lines = specialists.map(({ plan: own }) => {
    const { bot, settings, mount, tools } = within(parent, own)
    const facts = [
      mount && ACCESS[mount.access],
      settings.network === 'none' ? 'no network' : 'has the network',
      tools.length > 0 && `tools: ${tools.map(toolName).join(', ')}`,
    ]
    return `- ${bot.id}: ${settings.description ?? settings.name} (${facts.filter(Boolean).join('; ')})`
  })
  const budget = `You and your children may give ${iterations} replies in all.`
  return ['# Delegating', budget, lines.length > 0 && `Specialists:\n${lines.join('\n')}`].filter(Boolean).join('\n\n')
}
