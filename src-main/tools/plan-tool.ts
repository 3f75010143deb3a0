import { z } from 'zod'
import type { Tool } from '../agent/tool.ts'
import { planSchema, type BotPlan } from '../contract/run-events.ts'

const input = z.object({ steps: planSchema.min(1).max(12) })

export function planTool(show: (steps: BotPlan) => void): Tool<z.infer<typeof input>> {
  return {
    name: 'update_plan',
    description:
      'Shows the user your plan for a long task: three to seven parts, of a few words each. Send all of it again whenever a part is done, along with your next call. A short task needs none.',
    input,
    onlySpeaks: true,
    summarize: ({ steps }) =>
      [
        'update_plan',
        ...steps.map(({ text, status }) => `[${{ todo: ' ', doing: '>', done: 'x' }[status]}] ${text}`),
      ].join('\n'),
    run({ steps }) {
      show(steps)
      return Promise.resolve({ status: 'ok', text: 'The user sees the plan.' })
    },
  }
}
