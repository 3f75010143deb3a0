import type { ExportFormat, FormResult, LeftOut } from '../../contract/forms.ts'
import { joinedSheets, tableOf, tableSheetsOf } from '../common/form-table.ts'
import { resultsJson, schemaJson } from './json.ts'

/** The formats that need only the results. A PDF needs the pages too. */
export type DataFormat = Exclude<ExportFormat, 'pdf'>

/** The spreadsheet libraries load only when they are asked for. */
export async function exportResults(
  results: readonly FormResult[],
  format: DataFormat,
  leftOut: readonly LeftOut[] = [],
): Promise<Uint8Array> {
  switch (format) {
    case 'json':
      return Buffer.from(resultsJson(results))
    case 'schema':
      return Buffer.from(schemaJson(results))
    case 'csv':
      return Buffer.from((await import('./csv.ts')).csvOf(tableOf(results)))
    case 'xlsx':
      return (await import('./xlsx.ts')).xlsxOf(results, leftOut)
  }
}

/** CSV has no sheets, so the tables found in documents go to this file, beside the fields' file at `path`. */
const tablesPathOf = (path: string) => `${path.replace(/\.csv$/i, '')}.tables.csv`

/** What an export to `path` writes: that file, and for CSV a second one when there are tables. */
export async function exportFiles(
  results: readonly FormResult[],
  format: DataFormat,
  path: string,
  leftOut?: readonly LeftOut[],
) {
  const files = [{ path, bytes: await exportResults(results, format, leftOut) }]
  const tables = format === 'csv' ? tableSheetsOf(results) : []
  if (tables.length === 0) return files
  const text = (await import('./csv.ts')).csvOf(joinedSheets(tables))
  return [...files, { path: tablesPathOf(path), bytes: Buffer.from(text) }]
}
