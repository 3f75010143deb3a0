/** Names of tools, bots, skills and servers are matched whole, with `*` for any text and `?` for one character. */
export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => {
    const source = pattern.replace(/\*+|[\\^$.+?()[\]{}|]/g, (sign) =>
      sign === '?' ? '.' : sign.startsWith('*') ? '.*' : `\\${sign}`,
    )
    return new RegExp(`^${source}$`, 's').test(name)
  })
}
