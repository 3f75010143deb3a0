// What a page shows of where it stands in a pile.
import { hash } from 'node:crypto'
import { quantile } from '../../documents/geometry.ts'
import type { Gray } from '../../documents/image/gray.ts'
import { INK } from '../../documents/image/ink.ts'
import { candidatesFor } from '../asked/candidates.ts'
import { CONCEPTS } from '../asked/concepts.ts'
import { WORDING_LENGTH } from '../common/kinds.ts'
import type { TextLine } from '../page-text.ts'

/** Shares of a page: the margin where a scanner leaves shadows and punched holes, and the most ink that is dust. */
const [EDGE, DUST] = [0.08, 0.0004]
/** Page numbers stand within this share of the top or the bottom, and a title within this of the top. */
const [MARGIN, HEAD] = [0.13, 0.25]
const TITLE_SIZE = 1.35
const FEWEST_PAIRS = 8

const PAGE = String.raw`(?<!\p{L})(?:page|seite|blatt|pag(?:ina)?|hoja|folha|blad|sheet)[\s.:]*(\d{1,3})(?!\d)`
const OF = String.raw`\s*(?:of|von|sur|de|di|van|/)\s*(\d{1,3})(?![\d/])`
const [PAGE_OF, PAGE_ALONE] = [new RegExp(PAGE + OF, 'u'), new RegExp(String.raw`${PAGE}\W*$`, 'u')]
const BARE = new RegExp(String.raw`^(?:(\d{1,3})${OF}|-\s*(\d{1,3})\s*-)$`, 'u')

export interface Cues {
  /** "Page 2 of 3". */
  number?: { page: number; of?: number }
  /** An invoice's or a receipt's own number. */
  reference?: string
  hasTitle: boolean
}

export function cuesIn(lines: TextLine[], height: number): Cues {
  const usual = quantile(
    lines.map(({ size }) => size),
    0.5,
  )
  const [reference] = candidatesFor(CONCEPTS.number, [lines.filter(({ top }) => top < height / 2)])
  return {
    number: numberIn(lines, height),
    reference: reference && reference.score >= 0.75 && reference.confidence >= 80 ? reference.text : undefined,
    hasTitle: lines.some(
      ({ top, size, text }) => top < HEAD * height && size > TITLE_SIZE * usual && /\p{L}{3}/u.test(text),
    ),
  }
}

function numberIn(lines: TextLine[], height: number): Cues['number'] {
  const short = lines.filter(({ plain }) => !/\b(see|on|siehe|auf|voir|ver|vedi|zie|to|from)\b/.test(plain))
  const inMargins = short.filter(({ top, bottom }) => top < MARGIN * height || bottom > (1 - MARGIN) * height)
  const first = (some: TextLine[], pattern: RegExp) => some.map(({ plain }) => pattern.exec(plain)).find(Boolean)
  const [, page, of, dashed] = first(short, PAGE_OF) ?? first(inMargins, PAGE_ALONE) ?? first(inMargins, BARE) ?? []
  const number = { page: Number(page ?? dashed), of: of === undefined ? undefined : Number(of) }
  return number.page >= 1 && number.page <= (number.of ?? Infinity) ? number : undefined
}

/** Whether there is nothing but dust away from its edges. */
export function isBare({ width, height, pixels }: Gray): boolean {
  let count = 0
  for (let y = Math.floor(EDGE * height); y < (1 - EDGE) * height; y++) {
    for (let x = Math.floor(EDGE * width); x < (1 - EDGE) * width; x++) if ((pixels[y * width + x] ?? 0) >= INK) count++
  }
  return count < DUST * width * height
}

/** A MinHash of the page's words and pairs of words. Nothing for a page with too few. */
export function wordingOf(lines: TextLine[]): string | undefined {
  const pairs = new Set(
    lines.flatMap(({ plain }) => {
      const words = plain.match(/\p{L}{3,}/gu) ?? []
      return words.length === 1 ? words : words.slice(1).map((word, index) => `${words[index]} ${word}`)
    }),
  )
  if (pairs.size < FEWEST_PAIRS) return undefined
  const least = new Uint32Array(WORDING_LENGTH).fill(2 ** 32 - 1)
  for (const pair of pairs) {
    const digest = hash('md5', pair, 'buffer')
    const [start, step] = [digest.readUInt32LE(0), digest.readUInt32LE(4)]
    for (const [index, old] of least.entries()) {
      const mixed = start + Math.imul(index, step)
      least[index] = Math.min(old, Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b) >>> 0)
    }
  }
  // Six bits of each make one character.
  return Array.from(least, (value) => DIGITS[(value >>> 3) % DIGITS.length]).join('')
}

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'
