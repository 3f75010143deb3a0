import { around, chains, grown, heightOf, holdsMiddle, widthOf, type Box } from './geometry.ts'
import type { Blob } from './image/blobs.ts'
import { at, blank, type Gray } from './image/gray.ts'
import type { Phrase } from './layout/phrases.ts'
import type { Ocr, Word } from './ocr/tesseract.ts'

const MARGIN = 10

/** A character of a PDF's own text. */
export interface Character extends Box {
  text: string
  followsSpace: boolean
}

export interface Reading {
  text: string
  confidence: number
  words: Word[]
}

function readingOf(words: Word[]): Reading {
  const confidence = words.length > 0 ? Math.min(...words.map((word) => word.confidence)) : 0
  return { text: words.map(({ text }) => text).join(' '), confidence, words }
}

/** Reads only what it is asked for, which spares most of a form's small print. A PDF's own text comes before OCR. */
export class TextReader {
  private readonly known = new Map<Phrase<Blob>, Reading>()

  constructor(
    private readonly writing: Gray,
    private readonly ocr: Ocr,
    private readonly characters: Character[] = [],
  ) {}

  read(phrase: Phrase<Blob>): Reading {
    const reading = this.known.get(phrase) ?? this.fromCharacters(phrase) ?? this.recognise(phrase.marks)
    this.known.set(phrase, reading)
    return reading
  }

  /** Characters that stand far apart, as in a comb. They are pushed together first, as OCR expects. */
  readSpaced(groups: Blob[][], only?: string): Reading {
    const own = this.fromCharacters(around(groups.flat()))
    if (own) return own
    const gap = Math.round(0.22 * Math.max(...groups.map((group) => heightOf(around(group)))))
    const shifts = new Map<Blob, number>()
    let right = 0
    for (const group of groups) {
      const box = around(group)
      for (const mark of group) shifts.set(mark, right - box.left)
      right += widthOf(box) + gap
    }
    return readingOf(this.ocr(this.picture(groups.flat(), shifts).image, only))
  }

  recognise(marks: Blob[], { only, upsideDown }: { only?: string; upsideDown?: boolean } = {}): Reading {
    const { image, left } = this.picture(marks)
    if (upsideDown) image.pixels.reverse()
    return readingOf(
      this.ocr(image, only).map((word) => ({ ...word, left: word.left + left, right: word.right + left })),
    )
  }

  private fromCharacters(box: Box): Reading | undefined {
    const area = grown(box, 3, 2)
    const inside = this.characters
      .filter((character) => holdsMiddle(area, character))
      .sort((a, b) => a.left + a.right - b.left - b.right)
    if (inside.length === 0 || widthOf(around(inside)) < 0.6 * widthOf(box)) return undefined
    const words = chains(
      inside,
      (character, last) => !character.followsSpace && character.left - last.right < 0.6 * heightOf(box),
    )
    return readingOf(
      words.map((word) => ({ ...around(word), text: word.map(({ text }) => text).join(''), confidence: 99 })),
    )
  }

  /** These marks alone, with their soft edges, on white. */
  private picture(marks: Blob[], shifts = new Map<Blob, number>()): { image: Gray; left: number } {
    const placed = marks.map((mark) => ({
      ...mark,
      left: mark.left + (shifts.get(mark) ?? 0),
      right: mark.right + (shifts.get(mark) ?? 0),
    }))
    const frame = grown(around(placed), MARGIN)
    const image = blank(widthOf(frame), heightOf(frame))
    image.pixels.fill(255)
    for (const mark of marks) {
      const shift = (shifts.get(mark) ?? 0) - frame.left
      for (const { line, start, end } of mark.runs) {
        for (let y = line - 2; y <= line + 2; y++) {
          for (let x = start - 2; x < end + 2; x++) {
            image.pixels[(y - frame.top) * image.width + x + shift] = 255 - at(this.writing, x, y)
          }
        }
      }
    }
    return { image, left: frame.left }
  }
}
