import { around, chains, middleX, middleY, type Box } from '../../documents/geometry.ts'
import { joined, textOf, wordsOf, type Line } from '../../documents/text.ts'
import { holdsFigure, isFigure, isWalled, shareOf, sizeOf, type Sheet, type TextRow } from './table.ts'

/** A currency sign before a figure, or a tax letter behind it. */
const ADORNMENT = /^(\p{Sc}|[\p{Lu}*+-])$/u
export const COUNT = /^\d{1,3}\s?[x×]?$/i
/** A column holds figures when this share of its cells does. */
const MOSTLY = 0.7
/** A typewriter's space after a comma is this wide. */
const WIDE_SPACE = 2.2

export interface Column extends Box {
  heading: string
  holdsFigures: boolean
}

interface Word extends Box {
  word: Line
  phrase: Line
  row: TextRow
  isHeading: boolean
}

const known = new WeakMap<Line, Line[]>()
export function wordsIn(line: Line): Line[] {
  if (!known.has(line)) known.set(line, wordsOf(line))
  return known.get(line) ?? []
}

const bodyOf = (strip: Word[]) => strip.filter(({ isHeading }) => !isHeading)
const isHeaded = (strip: Word[]) => strip.some(({ isHeading }) => isHeading)
const inRow = (strip: Word[], row: TextRow) => strip.filter((word) => word.row === row).map(({ word }) => word)

/** Columns are what the white gutters between all the words leave, so a phrase that spans two is parted. */
export function columnsOf(sheet: Sheet, head: TextRow[], body: TextRow[]): Column[] {
  const words = [...head, ...body].flatMap((row) =>
    row.flatMap((phrase) =>
      wordsIn(phrase).map((word): Word => ({ ...around([word]), word, phrase, row, isHeading: head.includes(row) })),
    ),
  )
  const strips = chains(
    words.sort((a, b) => a.left - b.left),
    (word, _last, strip) => word.left < around(strip).right,
  )
  const joinWhere = (all: Word[][], test: (left: Word[], right: Word[]) => boolean) =>
    chains(all, (right, _last, chain) => test(chain.flat(), right)).map((chain) => chain.flat())
  const parted = joinWhere(strips, (left, right) => !isGutter(left, right, body, head.length > 0))
  const adorned = joinWhere(parted, (left, right) => isAdorned(sheet, left, right) || runsOn(sheet, left, right))
  return paired(sheet, adorned).map((strip) => {
    const cells = body.map((row) => inRow(strip, row)).filter((cell) => cell.length > 0)
    return {
      ...around(strip),
      heading: textOf(head.flatMap((row) => inRow(strip, row))),
      holdsFigures: shareOf(cells, holdsFigure) >= MOSTLY,
    }
  })
}

/** The spaces of several lines may fall under each other by chance. */
function isGutter(left: Word[], right: Word[], body: TextRow[], hasHead: boolean): boolean {
  const crossing = left.filter(({ phrase }) => right.some((word) => word.phrase === phrase))
  if (crossing.length === 0) return true
  const pairs = body
    .map((row) => [inRow(left, row), inRow(right, row)] as const)
    .filter((pair) => pair.every((side) => side.length > 0))
  if (pairs.length === 0) return false
  if (bodyOf(crossing).length === 0) return true
  if (!hasHead && pairs.every(([before, after]) => COUNT.test(textOf(before)) && /^\p{L}/u.test(textOf(after))))
    return true
  if (hasHead && !(isHeaded(left) && isHeaded(right))) return false
  const isBroken = new Set(bodyOf(crossing).map(({ row }) => row)).size <= pairs.length / 2
  const partsFigures = pairs.every((pair) => pair.every(holdsFigure))
  return isBroken || (hasHead && (partsFigures || !isHeaded(crossing)))
}

function isAdorned(sheet: Sheet, left: Word[], right: Word[]): boolean {
  const adorns = (strip: Word[], other: Word[], pattern: RegExp) =>
    !(isHeaded(strip) && isHeaded(other)) &&
    bodyOf(strip).length > 0 &&
    bodyOf(strip).every(({ word }) => pattern.test(word.text)) &&
    other.some(({ word }) => isFigure(word.text))
  return (
    !isWalled(sheet, around(left), around(right)) &&
    (adorns(left, right, /^[\p{Sc}+-]$/u) || (!isHeaded(right) && adorns(right, left, ADORNMENT)))
  )
}

/** Words with no heading that only go on from the text before them, after a wide space. */
function runsOn(sheet: Sheet, left: Word[], right: Word[]): boolean {
  const follows = ({ word, row }: Word) => {
    const before = inRow(left, row).at(-1)
    const isText = before && !isFigure(before.text) && !isFigure(word.text) && !isWalled(sheet, before, word)
    return isText && around(inRow(right, row)).left - before.right < WIDE_SPACE * word.size
  }
  return !isHeaded(right) && right.every(follows)
}

/** A heading need not stand over its values: it may be centred while they keep to one side. */
function paired(sheet: Sheet, strips: Word[][]): Word[][] {
  const size = sizeOf(strips.flat().map(({ word }) => word))
  const costs = strips.slice(1).map((right, index) => {
    const left = strips[index] ?? []
    const [a, b] = [around(left), around(right)]
    const both = around([a, b])
    const wallsBy = (from: number, to: number) =>
      sheet.verticals.some(
        (wall) => wall.left > from && wall.right < to && wall.top < middleY(both) && wall.bottom > middleY(both),
      )
    if ((isHeaded(left) && isHeaded(right)) || wallsBy(a.right - size / 2, b.left + size / 2)) return Infinity
    const isPair = isHeaded(left) !== isHeaded(right) && bodyOf(isHeaded(left) ? left : right).length === 0
    // Strips that never fill the same row are one ragged column.
    const isRagged = !bodyOf(left).some(({ row }) => right.some((word) => word.row === row))
    return isPair ? b.left - a.right : isRagged && b.left - a.right < 4 * size ? both.right : Infinity
  })
  const at = costs.indexOf(Math.min(...costs))
  if (at < 0 || costs[at] === Infinity) return strips
  return paired(sheet, strips.toSpliced(at, 2, strips.slice(at, at + 2).flat()))
}

/** A row's words under each column. */
export function spread(row: TextRow, columns: readonly Column[]): Line[][] {
  const indexOf = (word: Line) => {
    const distances = columns.map(({ left, right }) => Math.max(left - middleX(word), middleX(word) - right))
    return distances.indexOf(Math.min(...distances))
  }
  return columns.map((_, index) =>
    row.flatMap((phrase) => {
      const words = wordsIn(phrase).filter((word) => indexOf(word) === index)
      return words.length === wordsIn(phrase).length ? phrase : words.length > 0 ? joined(words) : []
    }),
  )
}
