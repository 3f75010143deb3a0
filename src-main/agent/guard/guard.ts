import { guardRules, guardRuleSchema, type GuardRule } from '../../contract/guard-rules.ts'
import { actionsOf } from './actions.ts'
import { breaks } from './rules.ts'

export interface Refusal {
  rule: GuardRule
  reason: string
  alternative: string
}

/** The first rule that a command line breaks, if any. It only parses, and never throws. */
export function checkCommand(command: string, rulesOff: readonly GuardRule[] = []): Refusal | undefined {
  const rulesOn = guardRuleSchema.options.filter((rule) => !rulesOff.includes(rule))
  for (const action of actionsOf(command)) {
    const rule = rulesOn.find((candidate) => breaks[candidate](action))
    if (rule) return { rule, reason: guardRules[rule].reason, alternative: guardRules[rule].alternative }
  }
  return undefined
}
