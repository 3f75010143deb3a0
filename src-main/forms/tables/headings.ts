import { anyWord, plainOf } from '../../documents/common/plain-words.ts'
import {
  around,
  best,
  chains,
  grown,
  heightOf,
  middleX,
  middleY,
  near,
  sharedArea,
  sharedHeight,
  sharedWidth,
  type Box,
} from '../../documents/geometry.ts'
import type { Line } from '../../documents/text.ts'
import { gapBetween, isFigure, isRuledBetween, sizeOf, textRowsOf, type Sheet, type TextRow } from './table.ts'

const MOST_WORDS = 6
const MOST_LINES = 3
/** The lines of one heading are at most this far apart. */
const LINE_GAP = 0.95
/** How far from the headings their own rule may be. */
const RULE_REACH = 2
/** How far under its heading a column's first value may start. */
const FIRST_ROW = 3
/** Text that stands beside a table is at least this far from its last heading. */
const ASIDE = 3

/** In English, German, French, Spanish, Italian, Portuguese and Dutch. The first that matches wins. */
const ROLES = {
  quantity: anyWord(
    'qty quantity hours hrs units ~menge anzahl anz stuck stk stunden quantite qte cantidad cant unid uds',
    'quantita q_ta quantidade qtde? qt aantal uren',
  ),
  price: anyWord(
    'unit_(price|cost) ^(price|rate|each) (einzel|stuck|e_)preis ^preis prix_unit~ ^p_u ^prix$ ^(precio|prezzo|preco)(?!_total)',
    'valor_unit~ (stuks?|eenheids)?prijs tarief',
  ),
  tax: anyWord('tax vat [cis]?gst mwst ust tva iva b_t_w discount rabatt remise descuento dto sconto desconto korting'),
  amount: anyWord(
    'amount (sub)?total[e]? price cost charges? net gross credits? debits? balance value fee ~betrag ~summe ~preis gesamt~',
    'montant prix importe importo valor ~bedrag ~totaal',
  ),
  item: anyWord(
    'descriptions? items? products? details services? articles? particulars goods ~beschreibung bezeichnung artikel~',
    'produkt leistung designation libelle produit descripcion concepto articulo producto descrizione articolo prodotto',
    'descricao artigo produto omschrijving',
  ),
  other: anyWord('date datum fecha data code codigo codice sku ref~ pos no nr unit unite einheit uom'),
}
export type Role = keyof typeof ROLES

/** What a list's column with this heading holds, if the heading is a usual one. */
export const roleOf = (heading: string) =>
  (Object.keys(ROLES) as Role[]).find((role) => ROLES[role].test(plainOf(heading)))

const mayHead = ({ text }: Line) =>
  /[\p{L}#%]/u.test(text) && !isFigure(text) && !/:|\d{3}/.test(text) && text.split(' ').length <= MOST_WORDS

/** A row of headings, each of which may have several lines. */
export interface Head {
  rows: TextRow[]
  /** One for each heading, from the left. */
  boxes: Box[]
  /** As wide as the table may be. */
  span: Box
}

/** Every run of short phrases that might head a table, the longest first. */
export function headingRuns(sheet: Sheet): TextRow[] {
  return textRowsOf(sheet, sheet.lines)
    .flatMap((row) => chains(row, (line, last) => mayHead(line) && mayHead(last)))
    .flatMap((run) => sideBySide(sheet, run))
    .filter((run) => run.length >= 2)
    .sort((a, b) => b.length - a.length)
}

const rulesBy = ({ horizontals }: Sheet, run: TextRow) =>
  horizontals.filter((rule) => sharedHeight(rule, grown(around(run), RULE_REACH * sizeOf(run))) > 0)

/** Parts a run where its headings start again, or where the rules of one table end and no rule goes on. */
function sideBySide(sheet: Sheet, run: TextRow): TextRow[] {
  const rules = rulesBy(sheet, run)
  const joins = (a?: Box, b?: Box) => a && b && rules.some(({ left, right }) => left < middleX(a) && right > middleX(b))
  const repeats = (index: number) => [0, 1].every((step) => run[step]?.text === run[index + step]?.text)
  const firstUnder = (heading: Line) => {
    const area = { ...heading, top: heading.bottom, bottom: heading.bottom + FIRST_ROW * heading.size }
    return (
      best(
        sheet.lines.filter((line) => line !== heading && sharedArea(line, area) > 0),
        ({ top }) => top,
      )?.text ?? ''
    )
  }
  const isText = (text: string) => text !== '' && !isFigure(text)
  const at = run.findIndex((line, index) => {
    const before = run[index - 1]
    if (!before || index < 2) return false
    if (repeats(index)) return true
    if (joins(before, line)) return false
    const standsOutside = joins(run[0], before) && !joins(line, line) && line.left - before.right > ASIDE * line.size
    return standsOutside || (joins(line, run[index + 1]) && isFigure(firstUnder(before)) && isText(firstUnder(line)))
  })
  return at < 0 ? [run] : [run.slice(0, at), ...sideBySide(sheet, run.slice(at))]
}

/** Adds the further lines of a run's headings, above and below. */
export function headOf(sheet: Sheet, run: TextRow): Head {
  const size = sizeOf(run)
  const own = around(run)
  const rules = rulesBy(sheet, run).filter((rule) => sharedWidth(rule, own) > 0.8 * (own.right - own.left))
  // Beside headings of two lines, one of a single line stands halfway.
  const staggered = sheet.lines.filter(
    (line) => mayHead(line) && sharedHeight(line, own) > 0 && !near(middleY(line), middleY(own), 0.4 * heightOf(line)),
  )
  const reach = around([own, ...rules, ...staggered.filter((line) => sharedWidth(line, own) > -12 * size)])
  const rivals = sheet.lines.filter(
    (line) => near(middleY(line), middleY(own), 0.4 * size) && sharedWidth(line, own) < 0,
  )
  const span = {
    ...own,
    left: Math.max(reach.left - size, ...rivals.filter(({ left }) => left < own.left).map(({ right }) => right)),
    right: Math.min(reach.right + size, ...rivals.filter(({ left }) => left > own.left).map(({ left }) => left)),
  }
  const nearby = textRowsOf(
    sheet,
    sheet.lines.filter((line) => sharedWidth(line, span) > 0 && sharedHeight(line, grown(own, 4 * size)) > 0),
  )
  const rows = [run]
  const belongs = (row: TextRow, upper: TextRow, lower: TextRow) =>
    rows.length < MOST_LINES &&
    gapBetween(upper, lower) < LINE_GAP * size &&
    !isRuledBetween(sheet, [...upper, { ...around(upper), left: own.left, right: own.right }], lower) &&
    row.every((line) => mayHead(line) && line.text.split(' ').length <= 3 && near(line.size, size, 0.4 * size)) &&
    row.every((line) => run.filter((heading) => sharedWidth(heading, line) > 0).length <= 1)
  for (const row of nearby.filter((other) => middleY(around(other)) > own.bottom - 0.2 * size)) {
    if (!belongs(row, rows.at(-1) ?? run, row)) break
    rows.push(row)
  }
  for (const row of nearby.filter((other) => middleY(around(other)) < own.top + 0.2 * size).reverse()) {
    if (!belongs(row, row, rows[0] ?? run)) break
    rows.unshift(row)
  }
  const stacks = chains(
    rows.flat().sort((a, b) => a.left - b.left),
    (line, _last, stack) => line.left < around(stack).right,
  )
  return { rows, boxes: stacks.map(around), span }
}
