import { amountReadings, type DecimalMark } from '../../documents/common/amounts.ts'
import { dataTypeOf } from './data-types.ts'
import { dateReadings, orderAskedBy, type DateReading, type DayOrder } from '../../documents/common/dates.ts'
import { isDoubtful, type Cell, type DataType, type Field, type FormResult } from '../../contract/forms.ts'
import { anyWord, plainOf } from '../../documents/common/plain-words.ts'

/** A year of two digits lies at most this many years ahead, or at most this many back. Between them it may be either. */
const YEARS_AHEAD = 10
const YEARS_BACK = 70
const BIRTH = anyWord('birth~ dob born geb(urt|oren|oorte)~ naissance nee?_le nacimiento nascita nascimento')

/** Nobody writes these currencies with a comma and then three decimals. */
const THOUSANDS = /^[-(]?[$£₹¥￥]\s?\d+,\d{3}\)?$/

interface Entry {
  label: string
  type: DataType
  item: Field | Cell
}

/** How a document writes, as far as it shows. A set of several means that it contradicts itself. */
interface Habits {
  ordersAsked: Set<DayOrder>
  ordersUsed: Set<DayOrder>
  marks: Set<DecimalMark>
}

const only = <Item>(items: Iterable<Item>) => (new Set(items).size === 1 ? [...items][0] : undefined)

/** Sets `normalized` on each date and amount that has one meaning in this document, and removes it from all else. */
export function withNormalized(result: FormResult, thisYear = new Date().getFullYear()): FormResult {
  const ofField = (item: Field) => ({ item, label: item.label, type: item.expected_data_type })
  const ofCell = (item: Cell, label = '') => ({ item, label, type: dataTypeOf(label, item.value) })
  const cells = (result.tables ?? []).flatMap(({ columns, rows }) =>
    rows.flatMap((row) => row.map((cell, index) => ofCell(cell, columns[index]))),
  )
  const habits = habitsOf([...result.fields.map(ofField), ...cells])
  const { order, mark } = result.habits ?? {}
  if (order && habits.ordersUsed.size === 0) habits.ordersUsed.add(order)
  if (mark && habits.marks.size === 0) habits.marks.add(mark)

  function updated<Item extends Field | Cell>(entry: Entry & { item: Item }): Item {
    const { type } = entry
    const normalized =
      type === 'date' ? dateOf(entry, habits, thisYear) : type === 'currency' ? amountOf(entry, habits) : undefined
    const item = { ...entry.item, normalized }
    if (normalized === undefined) delete item.normalized
    return item
  }
  const tables = result.tables?.map((table) => ({
    ...table,
    rows: table.rows.map((row) => row.map((cell, index) => updated(ofCell(cell, table.columns[index])))),
  }))
  return { ...result, fields: result.fields.map((field) => updated(ofField(field))), ...(tables && { tables }) }
}

function habitsOf(entries: Entry[]): Habits {
  const habits: Habits = { ordersAsked: new Set(), ordersUsed: new Set(), marks: new Set() }
  for (const { label, type, item } of entries) {
    const asked = orderAskedBy(label)
    if (asked) habits.ordersAsked.add(asked)
    // One misread digit must not decide how the other values are read.
    if (isDoubtful(item)) continue
    const text = String(item.value)
    const readings = type === 'date' ? dateReadings(text) : []
    const used = only(likely(readings).map(({ order }) => order))
    if (used && !readings.some(({ order }) => order === asked)) habits.ordersUsed.add(used)
    const mark = type === 'currency' ? only(amountReadings(text).map(({ mark }) => mark)) : undefined
    if (mark) habits.marks.add(mark)
  }
  return habits
}

/** A short year seldom comes first, unless the document does that elsewhere. */
const likely = (readings: DateReading[]) =>
  readings.filter(({ order, year }) => order !== 'year first' || year.length === 4)

function dateOf({ label, item }: Entry, { ordersAsked, ordersUsed, marks }: Habits, thisYear: number) {
  const text = String(item.value)
  const asked = orderAskedBy(label)
  const orders = new Set([...(asked ? [asked] : ordersAsked), ...ordersUsed])
  // No country writes both a decimal comma and the month first.
  if (orders.size === 0 && only(marks) === ',' && /^\d+\.\s?\d+\./.test(text)) orders.add('day first')

  const all = orders.has('year first') ? dateReadings(text) : likely(dateReadings(text))
  const usual = all.filter(({ order }) => !order || orders.has(order))
  const defiesLabel = asked && !all.some(({ order = asked }) => order === asked || order === 'year first')
  if (defiesLabel) return undefined
  const isBirth = BIRTH.test(plainOf(label))
  // Dates with the year first stand beside any other habit, and so rule none out.
  const isSettled = usual.some(({ order }) => order !== 'year first' || order === asked)
  return only((isSettled ? usual : all).map((reading) => isoOf(reading, thisYear, isBirth)))
}

function isoOf({ year, month, day }: DateReading, thisYear: number, isBirth: boolean): string | undefined {
  const latest = thisYear + (isBirth ? 0 : YEARS_AHEAD)
  const full = year.length === 4 ? Number(year) : latest - ((latest - Number(year)) % 100)
  if (year.length < 4 && !isBirth && full < thisYear - YEARS_BACK) return undefined
  return [full, month, day].map((part) => String(part).padStart(2, '0')).join('-')
}

function amountOf({ item }: Entry, { marks }: Habits): string | undefined {
  const text = String(item.value)
  const readings = amountReadings(text)
  const used = marks.size === 0 && THOUSANDS.test(text) ? '.' : only(marks)
  return only(readings.map(({ plain }) => plain)) ?? readings.find(({ mark }) => mark === used)?.plain
}

type Order = Exclude<DayOrder, 'year first'>

/** So many clear dates show how a column is written. */
const CLEAR_DATES = 3

/** Settles each date that has two meanings, where all the clear dates in its template's column agree on the order. */
export function withColumnDates(results: readonly FormResult[]): FormResult[] {
  const isDate = ({ expected_data_type: type }: Field) => type === 'date'
  const columnOf = ({ kind }: FormResult, { name }: Field) => JSON.stringify([kind, name])
  const counts = new Map<string, Map<Order, number>>()
  for (const result of results.filter(({ template }) => template)) {
    for (const field of result.fields.filter((field) => isDate(field) && !isDoubtful(field))) {
      const order = only(likely(dateReadings(String(field.value))).map(({ order }) => order))
      if (!order || order === 'year first') continue
      const column = counts.get(columnOf(result, field)) ?? new Map<Order, number>()
      counts.set(columnOf(result, field), column.set(order, (column.get(order) ?? 0) + 1))
    }
  }
  return results.map((result) => {
    const warnings = [...(result.warnings ?? [])]
    const fields = result.fields.map((field) => {
      const [[order, count = 0] = [], other] = (result.template && counts.get(columnOf(result, field))) || []
      if (field.normalized || other || count < CLEAR_DATES) return field
      const [settled] = withNormalized({ ...result, tables: undefined, fields: [field], habits: { order } }).fields
      if (!settled?.normalized) return field
      warnings.push(`${field.label || field.name}: "${field.value}" was read ${order}, as the rest of its column is.`)
      return settled
    })
    return { ...result, fields, warnings }
  })
}
