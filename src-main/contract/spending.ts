import { z } from 'zod'

const usageSchema = z.object({
  /** All of the prompt, cached or not. */
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number().optional(),
  cacheWriteTokens: z.number().optional(),
})
export type Usage = z.infer<typeof usageSchema>

/** What one reply used up. */
export const chargeSchema = z.object({
  usage: usageSchema.optional(),
  /** In US dollars. Missing when the price is not known. */
  cost: z.number().optional(),
  /** The server did not count the tokens, so Botyard did. */
  estimated: z.boolean().optional(),
})
export type Charge = z.infer<typeof chargeSchema>

const tallySchema = z.object({
  iterations: z.number(),
  usage: usageSchema,
  /** Of the replies that have a price. Missing until one has. */
  cost: z.number().optional(),
  /** Some reply had no price. */
  unpriced: z.boolean().optional(),
  estimated: z.boolean().optional(),
})
export type Tally = z.infer<typeof tallySchema>

export const spentSchema = tallySchema.extend({ milliseconds: z.number() })
export type Spent = z.infer<typeof spentSchema>

export const emptyTally: Tally = { iterations: 0, usage: { inputTokens: 0, outputTokens: 0 } }

export function addCharge(tally: Tally, { usage, cost, estimated }: Charge): Tally {
  return {
    iterations: tally.iterations,
    usage: {
      inputTokens: tally.usage.inputTokens + (usage?.inputTokens ?? 0),
      outputTokens: tally.usage.outputTokens + (usage?.outputTokens ?? 0),
    },
    cost: cost === undefined ? tally.cost : cost + (tally.cost ?? 0),
    unpriced: tally.unpriced || (usage && cost === undefined) || undefined,
    estimated: tally.estimated || estimated,
  }
}

export function tokensOf({ usage }: Tally): number {
  return usage.inputTokens + usage.outputTokens
}
