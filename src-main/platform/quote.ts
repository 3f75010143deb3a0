/** Any text as one shell word on one line. */
export function quote(text: string): string {
  const escape = (character: string) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`
  return `$'${text.replace(/[\\']|[^ -\uffff]/g, escape)}'`
}
