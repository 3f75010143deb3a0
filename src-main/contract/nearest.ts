import { closest, distance } from 'fastest-levenshtein'

/** A hint for a name that is not among `known`: the likely one for a typo, otherwise all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const nearest = known.length > 0 ? closest(name.toLowerCase(), known) : undefined
  if (nearest !== undefined && distance(name.toLowerCase(), nearest) <= Math.max(2, name.length / 3)) {
    return `Did you mean "${nearest}"?`
  }
  const longer = known.find((candidate) => name.length > 3 && candidate.startsWith(name.toLowerCase()))
  return longer ? `Did you mean "${longer}"?` : `Use one of: ${known.join(', ')}.`
}
