/** In lower case and without accents, which OCR often drops and capitals often omit. */
export const plainOf = (text: string) =>
  text
    .replaceAll('º', '°')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .replaceAll('’', "'")

/**
 * Finds any of these words, whole, in a text that `plainOf` made. They are patterns parted by spaces. In one,
 * `_` is a gap between words, and `~` is any further letters, as in the compound `~datum`.
 */
export function anyWord(...lists: string[]): RegExp {
  const words = lists.join(' ').trim().split(/\s+/).join('|')
  return new RegExp(`(?<!\\p{L})(?:${words.replaceAll('~', '\\p{L}*').replaceAll('_', '[\\s.-]*')})(?!\\p{L})`, 'u')
}
