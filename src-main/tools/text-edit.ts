import { isUtf8 } from 'node:buffer'

const MAX_PLACES_NAMED = 10

/** Bytes `start` to `end` give way to `bytes`. */
export interface Splice {
  start: number
  end: number
  bytes: Buffer
  /** Where it starts, counting from 1. */
  line: number
}

const withLf = (text: string) => text.replaceAll('\r\n', '\n')
const lineAt = (text: string, index: number) => text.slice(0, index).split('\n').length

/**
 * Finds the one place where `oldText` is, or says why there is none. A model cannot see line ends, so either kind
 * matches, and new lines end as those around them do.
 */
export function planEdit(file: Buffer, oldText: string, newText: string): Splice | { fault: string } {
  const isUtf16 = file[0] === 0xff && file[1] === 0xfe
  // One character for each unit of the file, so that no byte is lost to decoding.
  const [encoding, width] = isUtf16 ? (['utf16le', 2] as const) : (['latin1', 1] as const)
  const inUnits = (text: string) => (isUtf16 ? withLf(text) : Buffer.from(withLf(text)).toString('latin1'))
  const raw = file.toString(encoding)
  const [text, wanted, replacement] = [withLf(raw), inUnits(oldText), inUnits(newText)]

  if (wanted === replacement) return { fault: 'The old text and the new text are the same.' }
  if (!isUtf16 && /\P{ASCII}/u.test(oldText + newText) && !isUtf8(file)) {
    return { fault: 'The file is not UTF-8, so both texts must be plain ASCII. Choose a part without other letters.' }
  }
  const places = placesOf(wanted, text)
  const [place] = places
  if (place === undefined) return { fault: `The old text is not in the file. ${nearMiss(wanted, text)}` }
  if (places.length > 1) {
    const lines = [...new Set(places.map((index) => lineAt(text, index)))].join(', ')
    const fault = `The old text is in more than one place (line ${lines}). Add text around it until it is in only one.`
    return { fault }
  }

  // What both texts start or end with stays, with the line ends that it has.
  const most = Math.min(wanted.length, replacement.length)
  let [head, tail] = [0, 0]
  while (head < most && wanted[head] === replacement[head]) head++
  while (head + tail < most && wanted.at(-1 - tail) === replacement.at(-1 - tail)) tail++
  const [start, end] = [rawIndex(raw, place + head), rawIndex(raw, place + wanted.length - tail)]
  const nearestEnd = raw.includes('\n', start) ? raw.indexOf('\n', start) : raw.lastIndexOf('\n')
  const middle = replacement.slice(head, replacement.length - tail)
  const bytes = Buffer.from(raw[nearestEnd - 1] === '\r' ? middle.replaceAll('\n', '\r\n') : middle, encoding)
  return { start: start * width, end: end * width, bytes, line: lineAt(text, place + head) }
}

/** Overlapping ones count. */
function placesOf(wanted: string, text: string): number[] {
  const places: number[] = []
  for (let at = text.indexOf(wanted); at >= 0 && places.length < MAX_PLACES_NAMED; at = text.indexOf(wanted, at + 1)) {
    places.push(at)
  }
  return places
}

/** From an index that counts CRLF as one character. */
function rawIndex(raw: string, index: number): number {
  for (let at = raw.indexOf('\r\n'); at >= 0 && at < index; at = raw.indexOf('\r\n', at + 2)) index++
  return index
}

function nearMiss(wanted: string, text: string): string {
  const squeeze = (some: string) => some.replace(/[ \t]+/g, '')
  const [loose, looseWanted] = [squeeze(text), squeeze(wanted).replace(/^\n+|\n+$/g, '')]
  const lineOf = (part = '') => (part && loose.includes(part) ? lineAt(loose, loose.indexOf(part)) : undefined)
  const [whole, first] = [lineOf(looseWanted), lineOf(looseWanted.split('\n')[0])]
  if (whole) return `Line ${whole} has it with other spaces or tabs. Copy those exactly.`
  if (first) return `Its first line is at line ${first}, but what follows differs. Read that part again.`
  return 'Read the file again, and copy the text exactly, without line numbers.'
}
