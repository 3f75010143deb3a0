import { isMoney } from '../../documents/common/amounts.ts'
import { around, chains, near, sharedWidth } from '../../documents/geometry.ts'
import type { Line } from '../../documents/text.ts'
import { isTotalRow } from './body.ts'
import { wordsIn } from './columns.ts'
import { addsUp, gapBetween, isFigure, isRuledBetween, sizeOf, textRowsOf, type Sheet, type TextRow } from './table.ts'

/** How far the amounts of one list may stray from each other's right or left edge. */
const RAGGED = 1.6
const WIDEST_GAP = 3.6
const WRAP_GAP = 1.2
/** The first total is at most this far under the last item. */
const TOTAL_REACH = 8
/** This many rows of several figures are a list with no total too, as when it goes on from page to page. */
const LONG_LIST = 4

interface Priced {
  row: TextRow
  amount: Line
}

/** The amount that a row ends in, which a tax letter may follow. */
function amountOf(row: TextRow): Line | undefined {
  const words = row.flatMap(wordsIn)
  return words.slice(-2).find((word, index) => {
    const rest = words.slice(-2)[index + 1]?.text ?? ''
    return isMoney(word.text.replace(/(?<=\d)[\p{Lu}*]$/u, '')) && /^(\p{Lu}{1,3}|[\p{Sc}*]|)$/u.test(rest)
  })
}

/** Lists with no headings, as on a receipt: lines that each end in an amount, over a total. */
export function itemLists(sheet: Sheet): TextRow[][] {
  const rows = textRowsOf(sheet, sheet.lines)
  const priced = rows.flatMap((row) => {
    const amount = amountOf(row)
    return amount ? { row, amount } : []
  })
  const totals = new Set<Priced>()
  let amounts: string[] = []
  for (const one of priced) {
    // The last of 1, 2 and 3 is an item when 6 follows.
    const next = priced[priced.indexOf(one) + 1]
    const isSum = addsUp(amounts, one.amount.text) && !addsUp([...amounts, one.amount.text], next?.amount.text ?? '')
    if (isSum || isTotalRow(one.row, Infinity)) totals.add(one)
    amounts = totals.has(one) ? [] : [...amounts, one.amount.text]
  }
  const isTotal = (one: Priced) => totals.has(one)
  const isItem = (one: Priced) => !isTotal(one) && !one.row.some(({ text }) => /:(\s|$)/.test(text))
  const between = (upper: Priced, lower: Priced) => rows.slice(rows.indexOf(upper.row), rows.indexOf(lower.row) + 1)
  const follows = (one: Priced, last: Priced) => {
    const { size } = last.amount
    const lines = between(last, one)
    return (
      lines.length <= 4 &&
      (['left', 'right'] as const).some((edge) => near(one.amount[edge], last.amount[edge], RAGGED * size)) &&
      lines.slice(1).every((row, index) => gapBetween(lines[index] ?? row, row) < WIDEST_GAP * size)
    )
  }

  return chains(priced, (one, last) => isItem(one) && isItem(last) && follows(one, last)).flatMap((items) => {
    const [first, last] = [items[0], items.at(-1)]
    if (!first || !last || !isItem(first)) return []
    const size = sizeOf(first.row)
    const before = priced[priced.indexOf(first) - 1]
    // Fees between a subtotal and the total are totals themselves.
    if (before && isTotal(before) && follows(first, before)) return []
    const total = priced[priced.indexOf(last) + 1]
    const hasTotal = total && isTotal(total) && gapBetween(last.row, total.row) <= TOTAL_REACH * size
    const hasColumns = items.every(({ row }) => row.filter(({ text }) => isFigure(text)).length >= 2)
    if (!hasTotal && !(hasColumns && items.length >= LONG_LIST)) return []

    const body = between(first, last)
    const after = rows[rows.indexOf(last.row) + 1]
    const wraps =
      after?.length === 1 &&
      after !== total?.row &&
      !isTotalRow(after, Infinity) &&
      gapBetween(last.row, after) < WRAP_GAP * size &&
      !isRuledBetween(sheet, last.row, after) &&
      sharedWidth(around(after), last.amount) < 0
    const isCounted = /^\d{1,3}(\s?[x×])?(\s|$)/i.test(first.row[0]?.text ?? '')
    const isNamed = body.some((row) => row.some(({ text }) => !isFigure(text)))
    return isNamed && (items.length >= 2 || isCounted) ? [wraps ? [...body, after] : body] : []
  })
}
