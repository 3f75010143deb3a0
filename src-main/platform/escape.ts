/** The source of a pattern that matches just this text. */
export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/** Any text as one shell word on one line. */
export function quote(text: string): string {
  const escape = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`
  return `$'${text.replace(/[\\']|[^ -\uffff]/g, escape)}'`
}

/** More backticks than any run of them in the text, so that nothing in it can pass for markup. */
function ticksFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least))
}

/** On one line. */
export function code(text: string): string {
  const ticks = ticksFor(text, 1)
  const line = text.replace(/\p{Cc}+/gu, ' ')
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`
}

export function fenced(text: string, language = ''): string {
  const ticks = ticksFor(text, 3)
  return `${ticks}${language}\n${text.trimEnd()}\n${ticks}`
}
