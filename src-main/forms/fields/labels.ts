import type { Layout } from '../../documents/layout/layout.ts'
import { textOf, wordsOf, type Line } from '../../documents/text.ts'
import {
  around,
  best,
  heightOf,
  holdsMiddle,
  middleX,
  middleY,
  near,
  sharedHeight,
  sharedWidth,
  TEXT,
  widthOf,
  type Box,
} from '../../documents/geometry.ts'
import { rowsOf } from '../../documents/layout/phrases.ts'
import { passesBetween } from '../../documents/layout/rules.ts'
import { isFigure, isProse } from '../pairs/roles.ts'
import { textIn, type Blank } from './blank.ts'
import { columnFrom } from './cells.ts'
import { captionsOf } from './underlines.ts'
import { bareOption, isNumbered, tidyLabel } from './wording.ts'

// A text's cost as a label is a length: its distance from the blank, weighted by its side, with these added.
const COST = {
  leftOfTick: 0.7 * TEXT,
  overTick: 2.25 * TEXT,
  overLine: 1.5 * TEXT,
  overBox: 0.4 * TEXT,
  underLine: 0.9 * TEXT,
  underBox: 2.5 * TEXT,
  ruledOff: 3.5 * TEXT,
  startsItem: 7.5 * TEXT,
  walledOff: 20 * TEXT,
}
/** The most that a label may cost at each try. */
const LIMIT = {
  tick: { beside: 2.25 * TEXT, near: 6.5 * TEXT, last: 100 * TEXT },
  field: { near: 3.75 * TEXT, before: 10 * TEXT, last: 35 * TEXT },
  question: 45 * TEXT,
}
/** How far from a blank its label may be: down its side, above it, above a row of ticks, and before a placeholder. */
const REACH = { level: 3.5 * TEXT, over: 5.5 * TEXT, overTicks: 1.5 * TEXT, before: 25 * TEXT }
/** How far the lines of one label may be indented from each other. */
const INDENT = 4.5 * TEXT
/** Things that share this much height are on one line. */
const ON_A_LINE = 0.4 * TEXT
/** The question of a tick box: the height of a cell that it heads, and else its least width and its place. */
const QUESTION = { cell: 8.5 * TEXT, narrowest: 5.5 * TEXT, above: 3.5 * TEXT, right: 2.25 * TEXT }

const hasWord = (text: string) => /\p{L}{2}/u.test(text)

/** Finds the printed text that names each blank. */
export class Labeller {
  private readonly printed: Line[]
  private readonly found = new Map<Blank, string>()

  constructor(
    private readonly layout: Layout,
    private readonly blanks: Blank[],
  ) {
    const fields = blanks.filter(({ kind }) => kind !== 'placeholder')
    const isAnswer = (phrase: Line) =>
      fields.some((blank) => blank.written.includes(phrase) || holdsMiddle(blank, phrase))
    this.printed = layout.lines.filter((phrase) => !isAnswer(phrase))
  }

  /** Ask in reading order: a blank with no label of its own takes that of the one before it. */
  labelOf(blank: Blank): string {
    const own = /\p{L}/u.test(blank.label ?? '') ? blank.label : undefined
    const text = tidyLabel(
      own ?? this.search({ ...blank, ...blank.firstLine }) ?? this.inherited(blank) ?? blank.label ?? '',
    )
    this.found.set(blank, text)
    const option = blank.kind === 'tick' ? bareOption(text) : undefined
    const question = option && this.questionOf(blank)
    return question ? `${tidyLabel(question).replace(/[^?]$/, '$&:')} ${option}` : text
  }

  private search(blank: Blank): string | undefined {
    if (blank.kind === 'placeholder') return this.wordsBefore(blank)
    if (blank.kind === 'tick') {
      const options = [
        ...this.level(blank).map((phrase) => ({
          phrase,
          cost:
            phrase.left > blank.left ? phrase.left - blank.right : 1.6 * (blank.left - phrase.right) + COST.leftOfTick,
        })),
        ...this.over(blank).map((phrase) => ({ phrase, cost: COST.overTick + 2 * (blank.top - phrase.bottom) })),
      ]
      const beside = this.cheapest(options.slice(0, this.level(blank).length), LIMIT.tick.beside, /\p{L}/u)
      return (
        beside ??
        this.wordOver(blank) ??
        this.cheapest(options, LIMIT.tick.near, /\p{L}/u) ??
        this.headings(blank) ??
        this.cheapest(options, LIMIT.tick.last)
      )
    }
    const isLine = blank.kind === 'line'
    const before = this.level(blank)
      .filter((phrase) => phrase.left < blank.left && !this.isParted(phrase, blank))
      .map((phrase) => ({ phrase, cost: (isLine ? 0.25 : 0.5) * (blank.left - phrase.right) }))
    const options = [
      ...before,
      ...this.over(blank).map((phrase) => ({
        phrase,
        cost:
          (isLine ? COST.overLine : COST.overBox) +
          1.5 * (blank.top - phrase.bottom) +
          0.08 * Math.abs(phrase.left - blank.left) +
          (this.isRuledOff(phrase, blank) || this.namesATickBox(phrase) ? COST.ruledOff : 0),
      })),
      ...captionsOf(this.layout, blank)
        .filter((phrase) => this.printed.includes(phrase) && !this.isRuledOff(blank, phrase))
        .map((phrase) => ({
          phrase,
          cost:
            (isLine ? COST.underLine : COST.underBox) +
            phrase.top -
            blank.bottom +
            (this.startsItem(phrase) ? COST.startsItem : 0),
        })),
    ]
    const headings =
      blank.kind === 'box' && columnFrom(blank, this.layout.cells, -1).length > 0 ? this.headings(blank) : undefined
    return (
      headings ??
      this.cheapest(options, LIMIT.field.near) ??
      // An amount's label may stand far to its left, and is never that of the amount above.
      this.cheapest(before, isFigure(textOf(blank.written)) ? Infinity : LIMIT.field.before) ??
      this.inherited(blank) ??
      this.cheapest(options, LIMIT.field.last)
    )
  }

  private cheapest(
    options: { phrase: Line; cost: number }[],
    limit: number,
    needs = /(\p{L}\.?){3}|\p{L}{2}:/u,
  ): string | undefined {
    const sorted = options.filter(({ cost }) => cost < limit).sort((a, b) => a.cost - b.cost)
    const found = sorted.slice(0, 3).find(({ phrase }) => needs.test(phrase.text))
    return found && (this.cellTextOf(found.phrase) ?? this.paragraphOf(found.phrase))
  }

  /** A short label in a cell of its own may have been wrapped. */
  private cellTextOf(phrase: Line): string | undefined {
    const cell = this.layout.cells.find((other) => holdsMiddle(other, phrase))
    if (!cell || this.blanks.some((blank) => holdsMiddle(cell, blank))) return undefined
    const rows = rowsOf(this.printed.filter((other) => holdsMiddle(cell, other)))
    const text = textOf(rows.flat())
    return rows.length === 2 &&
      !isProse(text) &&
      !text.includes(':') &&
      heightOf(around(rows.flat())) < 3.2 * phrase.size
      ? text
      : undefined
  }

  /** A label may run over several lines, and then its first sentence says what is asked. */
  private paragraphOf(phrase: Line): string {
    const lines = [phrase]
    for (let top = phrase; lines.length < 4 && /^[^\p{Lu}\d]|^Example/u.test(top.text);) {
      const isBefore = (other: Line) =>
        near(top.top - other.bottom, 0.3 * top.size, 0.6 * top.size) &&
        sharedWidth(other, top) > TEXT &&
        near(other.left, top.left, INDENT)
      const before = this.printed.find(isBefore)
      if (!before) break
      lines.unshift((top = before))
    }
    const text = textOf(lines)
    return lines.length > 1 ? (/^.*?\?/.exec(text)?.[0] ?? (/^\p{Ll}/u.test(phrase.text) ? text : phrase.text)) : text
  }

  /** One word of a heading that runs over a row of tick boxes. */
  private wordOver(blank: Blank): string | undefined {
    const phrase = this.over(blank).find(({ bottom }) => blank.top - bottom < REACH.overTicks)
    const count = phrase
      ? this.blanks.filter((other) => near(other.top, blank.top, 0.3 * TEXT) && sharedWidth(other, phrase) > 0).length
      : 0
    const words = phrase && count > 1 ? wordsOf(phrase) : []
    return words.length === count
      ? best(words, ({ left, right }) => Math.abs(left + right - 2 * middleX(blank)))?.text
      : undefined
  }

  private level(blank: Box): Line[] {
    const band = { ...blank, bottom: Math.min(blank.bottom + 0.2 * TEXT, blank.top + REACH.level) }
    return this.printed.filter(
      (phrase) =>
        sharedHeight(phrase, band) > 0.45 * Math.min(heightOf(phrase), heightOf(band)) &&
        sharedWidth(phrase, blank) < 0.7 * TEXT,
    )
  }

  private over(blank: Box): Line[] {
    return this.printed.filter(
      (phrase) =>
        middleY(phrase) < blank.top &&
        blank.top - phrase.bottom < REACH.over &&
        sharedWidth(phrase, blank) > 0.3 * Math.min(widthOf(phrase), widthOf(blank)),
    )
  }

  private isRuledOff(upper: Box, lower: Box): boolean {
    const clearance = (box: Box) => ('marks' in box ? 0 : 0.35 * TEXT)
    return this.layout.horizontals.some(
      (rule) =>
        middleY(rule) > upper.bottom + clearance(upper) &&
        middleY(rule) < lower.top - clearance(lower) &&
        widthOf(rule) > Math.max(widthOf(upper), widthOf(lower)) + TEXT &&
        Math.min(sharedWidth(rule, upper), sharedWidth(rule, lower)) > 0,
    )
  }

  private isWalledOff(phrase: Line, blank: Box): boolean {
    return this.layout.verticals.some((wall) => passesBetween(wall, phrase, blank))
  }

  private namesATickBox(phrase: Line): boolean {
    return this.layout.tickBoxes.some(
      (box) => near(middleY(box), middleY(phrase), 0.7 * TEXT) && near(phrase.left - box.right, 0.75 * TEXT, TEXT),
    )
  }

  /** A numbered question is about what follows it, and seldom a caption of the line above. */
  private startsItem(phrase: Line): boolean {
    const number = this.printed.find(
      (other) =>
        other.marks.length <= 4 &&
        sharedHeight(other, phrase) > ON_A_LINE &&
        near(phrase.left - other.right, 1.25 * TEXT, 1.25 * TEXT),
    )
    return isNumbered((number ?? phrase).text)
  }

  private isParted(phrase: Line, blank: Blank): boolean {
    return this.blanks.some(
      (other) => sharedHeight(other, blank) > ON_A_LINE && middleX(other) > phrase.right && middleX(other) < blank.left,
    )
  }

  /** The row's heading and the column's, in a table. */
  private headings(blank: Blank): string | undefined {
    const { cells } = this.layout
    const cell = cells.find((other) => holdsMiddle(other, blank))
    const within = (box: Box) => rowsOf(this.printed.filter((phrase) => holdsMiddle(box, phrase))).flat()
    const isHeading = (other: Box) => !this.blanks.some((field) => holdsMiddle(other, field))
    const head = cell && columnFrom(cell, cells, -1).find(isHeading)
    const column = head ? textOf(within(head).slice(0, 4)) : ''
    const left = this.level(blank)
      .filter((phrase) => phrase.right <= blank.left)
      .sort((a, b) => b.right - a.right)
    const row = left
      .slice(0, 3)
      .map((phrase) => phrase.text)
      .find((text) => /\p{L}{3}/u.test(text))
    return (
      [row, column]
        .filter((text) => text && hasWord(text))
        .map((text = '') => tidyLabel(text))
        .join(': ') || undefined
    )
  }

  /** The parts of a date or a number, and further lines of one answer, share a label. */
  private inherited(blank: Blank): string | undefined {
    const leadsTo = (other: Blank) =>
      (sharedHeight(other, blank) > 0.6 * heightOf(blank) && near(blank.left - other.right, 1.5 * TEXT, 2 * TEXT)) ||
      (sharedWidth(other, blank) > 0.7 * Math.min(widthOf(blank), widthOf(other)) &&
        near(blank.top - other.bottom, 0.6 * TEXT, 1.1 * TEXT))
    const before = [...this.found].filter(([other, text]) => text && other.kind !== 'tick' && leadsTo(other))
    return best(before, ([other]) => blank.top - other.top)?.[1]
  }

  private wordsBefore(blank: Blank): string | undefined {
    const earlier = this.blanks.filter((other) => other.right <= blank.left && sharedHeight(other, blank) > ON_A_LINE)
    const from = Math.max(blank.left - REACH.before, ...earlier.map(({ right }) => right))
    const area = { ...blank, left: from, right: blank.left + 1 }
    const text = tidyLabel(textIn(this.layout, area).replace(/\[$/, ''))
    const previous = earlier.at(-1)
    return hasWord(text) ? text : [previous && this.found.get(previous), text].filter(Boolean).join(' ') || undefined
  }

  private questionOf(blank: Blank): string | undefined {
    const cell = this.layout.cells.find(
      (other) => holdsMiddle(other, blank) && heightOf(other) < QUESTION.cell && widthOf(other) > 2 * widthOf(blank),
    )
    const heading = cell
      ? rowsOf(this.printed.filter((phrase) => holdsMiddle(cell, phrase) && middleY(phrase) < blank.top)).flat()
      : []
    if (heading.length > 0) return textOf(heading)
    const left =
      cell &&
      this.layout.cells.find(
        (other) => near(other.right, cell.left, 0.5 * TEXT) && holdsMiddle({ ...other, right: Infinity }, blank),
      )
    const asked = left ? textOf(rowsOf(this.printed.filter((phrase) => holdsMiddle(left, phrase))).flat()) : ''
    if (asked.endsWith('?')) return asked

    const options = this.printed
      .filter(
        (phrase) =>
          phrase.left < blank.right + QUESTION.right &&
          (phrase.left < blank.left || middleY(phrase) < blank.top) &&
          !this.namesATickBox(phrase) &&
          middleY(phrase) < blank.bottom &&
          blank.top - phrase.bottom < QUESTION.above &&
          widthOf(phrase) > QUESTION.narrowest,
      )
      .map((phrase) => ({
        phrase,
        cost:
          Math.max(0, blank.left - phrase.right) +
          (this.isWalledOff(phrase, blank) ? COST.walledOff : 0) +
          8 * Math.max(0, blank.top - phrase.bottom),
      }))
    return this.cheapest(options, LIMIT.question)
  }
}
