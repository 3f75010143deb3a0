import { parseArgs } from 'node:util'
import { Failure, unsupported } from '../failures.ts'

/**
 * Reads GNU's options, and refuses any that `spec` lacks. Each word of `spec` is `c,count` for a flag, with `=` after
 * it when it takes a value, and may lack either name. An option is then known by its first name.
 */
export function optionsOf(args: string[], spec: string) {
  const known = spec.split(/\s+/).map((word) => {
    const names = word.replace('=', '').split(',')
    return { names, type: word.endsWith('=') ? ('string' as const) : ('boolean' as const) }
  })
  const options = Object.fromEntries(known.flatMap(({ names, type }) => names.map((name) => [name, { type }])))
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true })
  const given = tokens.flatMap((token) => {
    if (token.kind !== 'option') return []
    const { names: [name] = [], type } = known.find(({ names }) => names.includes(token.name)) ?? {}
    if (!name) throw unsupported(`The option ${token.rawName}`)
    if (type === 'string' && token.value === undefined) throw new Failure(`${token.rawName} needs a value`)
    return { name, value: token.value ?? '' }
  })
  const named = (names: string[]) => given.filter(({ name }) => names.includes(name))
  return {
    operands: positionals,
    all: (...names: string[]) => named(names),
    has: (...names: string[]) => named(names).length > 0,
    last: (...names: string[]) => named(names).at(-1),
  }
}
export type Options = ReturnType<typeof optionsOf>

export function countFrom(text: string): number {
  if (!/^\d+$/.test(text)) throw new Failure(`${text} is not a count`)
  return Number(text)
}
