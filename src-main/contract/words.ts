/** "1 change", "2,000 changes". */
export function counted(number: number, noun: string): string {
  return `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`
}

/** How a text begins, on one line. */
export function headline(text: string, length: number): string {
  return text.trim().replace(/\s+/g, ' ').slice(0, length)
}
