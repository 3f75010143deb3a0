const MAX_LENGTH = 4096

/** Pieces that Telegram takes, cut at a paragraph, a line or a word where one is near. */
export function split(text: string): string[] {
  const pieces: string[] = []
  let rest = text
  while (rest.length > MAX_LENGTH) {
    const head = rest.slice(0, MAX_LENGTH)
    const gap = ['\n\n', '\n', ' ']
      .map((mark) => head.lastIndexOf(mark) + mark.length)
      .find((at) => at > MAX_LENGTH / 2)
    const end = gap ?? (/[\ud800-\udbff]$/.test(head) ? MAX_LENGTH - 1 : MAX_LENGTH)
    pieces.push(rest.slice(0, end))
    rest = rest.slice(end)
  }
  // It refuses a message of only white space.
  return [...pieces, rest].filter((piece) => piece.trim())
}
