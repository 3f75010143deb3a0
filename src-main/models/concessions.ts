import { rejectsParameter } from './failures.ts'

type Attempt<Name> = <Result>(send: (conceded: ReadonlySet<Name>) => Promise<Result>) => Promise<Result>

/**
 * For the points on which servers differ. A request goes out in its usual form until a refusal matches one of
 * `complaints`. It is then sent again with that point conceded, as every later one is.
 */
export function concessions<Name extends string>(complaints: Record<Name, RegExp>): Attempt<Name> {
  const conceded = new Set<Name>()
  return async (send) => {
    for (;;) {
      const sentWith = new Set(conceded)
      try {
        return await send(sentWith)
      } catch (error) {
        const open = (Object.keys(complaints) as Name[]).filter((name) => !sentWith.has(name))
        const point = open.find((name) => rejectsParameter(error, complaints[name]))
        if (!point) throw error
        conceded.add(point)
      }
    }
  }
}
