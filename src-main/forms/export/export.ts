import { tableOf } from '../../contract/form-table.ts'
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
      return (await import('./xlsx.ts')).xlsxOf(tableOf(results))
  }
}
