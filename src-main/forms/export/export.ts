import { joinedSheets, tableOf, tableSheetsOf } from '../../contract/form-table.ts'
import type { ExportFormat, FormResult } from '../../contract/forms.ts'
import { resultsJson, schemaJson } from './json.ts'

/** The spreadsheet libraries load only when they are asked for. */
export async function exportResults(results: readonly FormResult[], format: ExportFormat): Promise<Uint8Array> {
  switch (format) {
    case 'json':
      return Buffer.from(resultsJson(results))
    case 'schema':
      return Buffer.from(schemaJson(results))
    case 'csv':
      return Buffer.from((await import('./csv.ts')).csvOf(tableOf(results)))
    case 'xlsx':
      return (await import('./xlsx.ts')).xlsxOf(sheetsOf(results))
  }
}

function sheetsOf(results: readonly FormResult[]) {
  const tables = tableSheetsOf(results)
  const hasOnlyTables = tables.length > 0 && results.every(({ fields }) => fields.length === 0)
  return hasOnlyTables ? tables : [{ name: 'Forms', ...tableOf(results) }, ...tables]
}

/** CSV has no sheets, so the tables found in documents go to this file, beside the fields' file at `path`. */
const tablesPathOf = (path: string) => `${path.replace(/\.csv$/i, '')}.tables.csv`

/** What an export to `path` writes: that file, and for CSV a second one when there are tables. */
export async function exportFiles(results: readonly FormResult[], format: ExportFormat, path: string) {
  const files = [{ path, bytes: await exportResults(results, format) }]
  const tables = format === 'csv' ? tableSheetsOf(results) : []
  if (tables.length === 0) return files
  const text = (await import('./csv.ts')).csvOf(joinedSheets(tables))
  return [...files, { path: tablesPathOf(path), bytes: Buffer.from(text) }]
}
