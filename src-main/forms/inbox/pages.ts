// Cuts and joins readings by their pages. They are read again afterwards, and these carry the corrections there.
import { claimFieldName } from '../../common/names.ts'
import { pageInFile, type FormResult } from '../../contract/forms.ts'
import type { Reading } from '../../contract/ipc/forms.ts'

type Parts = Pick<FormResult, 'tables' | 'unclaimed'>
/** Gives a page its new number, or none when it is left out. */
type Renumber = (page: number) => number | undefined

function moved<Item extends { page: number }>(items: Item[] = [], renumber: Renumber): Item[] {
  return items.flatMap((item) => {
    const page = renumber(item.page)
    return page === undefined ? [] : { ...item, page }
  })
}

function partsOf(...sources: [Parts, Renumber][]): Parts {
  const tables = sources.flatMap(([{ tables }, renumber]) =>
    moved(tables, renumber).map((table) => ({ ...table, rows: table.rows.map((row) => moved(row, renumber)) })),
  )
  const unclaimed = sources.flatMap(([{ unclaimed }, renumber]) => moved(unclaimed, renumber))
  return { tables: tables.length > 0 ? tables : undefined, unclaimed: unclaimed.length > 0 ? unclaimed : undefined }
}

/** The pages of `readings` that lie from `first` to `last` in their file, as one reading. */
export function readingWithin(readings: [Reading, ...Reading[]], first: number, last: number): Reading {
  const renumberIn =
    ({ result }: Reading): Renumber =>
    (page) => {
      const inFile = pageInFile(result, page)
      return inFile >= first && inFile <= last ? inFile - first + 1 : undefined
    }
  const [{ result, template }] = readings
  // A blank page between two documents is in neither, and borrows another's size until it is read.
  const pages = Array.from({ length: last - first + 1 }, (_, index) => {
    const own = readings.map(({ result }) => result.pages[first + index - pageInFile(result, 1)]).find(Boolean)
    return own ?? result.pages[0] ?? []
  }).flat()
  const names = new Set<string>()
  const fields = readings.flatMap((reading) => moved(reading.result.fields, renumberIn(reading)))
  return {
    result: {
      ...result,
      source_pages: [first, last],
      blank_pages: readings.flatMap(({ result }) => result.blank_pages ?? []),
      fields: fields.map((field) => ({ ...field, name: claimFieldName(field.name, names) })),
      ...partsOf(...readings.map((reading): [Parts, Renumber] => [reading.result, renumberIn(reading)])),
      pages,
    },
    template,
    leftOver: readings.flatMap((reading) => moved(reading.leftOver, renumberIn(reading))),
    found: partsOf(
      ...readings.map((reading): [Parts, Renumber] => [reading.found ?? reading.result, renumberIn(reading)]),
    ),
  }
}

/** Before `page`, which counts within the document. */
export function splitReading(reading: Reading, page: number): [Reading, Reading] {
  const { result } = reading
  const at = pageInFile(result, page)
  const part = (first: number, last: number, isLater: boolean) => {
    const cut = readingWithin([reading], first, last)
    return {
      ...cut,
      result: { ...cut.result, blank_pages: result.blank_pages?.filter((blank) => blank >= at === isLater) },
    }
  }
  return [part(pageInFile(result, 1), at - 1, false), part(at, pageInFile(result, result.pages.length), true)]
}
