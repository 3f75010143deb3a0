/** Names of tools, bots, skills and servers are matched whole, with `*` for any text and `?` for one character. */
export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => {
    const source = pattern.replace(/\*+|[\\^$.+?()[\]{}|]/g, (sign) =>
      sign === '?' ? '.' : sign.startsWith('*') ? '.*' : `\\${sign}`,
    )
    return new RegExp(`^${source}$`, 's').test(name)
  })
}

/** `name`, or the first of `name-2`, `name-3` and so on that is not taken. */
export function firstFree(name: string, isTaken: (name: string) => boolean, separator = '-'): string {
  let free = name
  for (let count = 2; isTaken(free); count++) free = `${name}${separator}${count}`
  return free
}

/** A name for a form's field that is not in `taken`, whatever its case. It is added there in small letters. */
export function claimFieldName(stem: string, taken: Set<string>): string {
  const name = firstFree(stem, (name) => taken.has(name.toLowerCase()), '_')
  taken.add(name.toLowerCase())
  return name
}
