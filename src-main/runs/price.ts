import type { Model } from '../agent/model.ts'
import { InputError } from '../contract/errors.ts'

/** A limit on money that nothing is counted against would be no limit. */
export function requirePrice(model: Model, id: string): void {
  if (model.costOf?.({ inputTokens: 1, outputTokens: 1 }) !== undefined) return
  const message = `The price of ${id} is unknown, so a limit on cost cannot be kept.`
  throw new InputError('unknown-price', message, 'Give its price in Settings or config.toml, or limit tokens instead.')
}
