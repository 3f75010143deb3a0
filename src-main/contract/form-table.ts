import type { Field, FormResult } from './forms.ts'

export interface FormTable {
  columns: string[]
  rows: (string | boolean)[][]
}

const SOURCE = 'Source file'
/** Excel opens 16,384 columns, and two are ours. */
const MAX_FIELD_COLUMNS = 16_382

export function haveSameFields(results: readonly FormResult[]): boolean {
  const names = new Set(results[0]?.fields.map(({ name }) => name))
  return results.every(({ fields }) => fields.length === names.size && fields.every(({ name }) => names.has(name)))
}

/** A row a document when all have the same fields, as by a template, and otherwise a row a field. */
export function tableOf(results: readonly FormResult[]): FormTable {
  const names = results[0]?.fields.map(({ name }) => name) ?? []
  return haveSameFields(results) && names.length <= MAX_FIELD_COLUMNS ? byDocument(results, names) : byField(results)
}

function byDocument(results: readonly FormResult[], names: string[]): FormTable {
  const isModels = ({ read_by }: Field) => read_by === 'model'
  const hasModelValues = results.some(({ fields }) => fields.some(isModels))
  return {
    columns: [SOURCE, ...names, ...(hasModelValues ? ['Read by a model'] : [])],
    rows: results.map(({ source, fields }) => {
      const values = new Map(fields.map(({ name, value }) => [name, value]))
      const byModel = fields.filter(isModels).map(({ name }) => name)
      return [source, ...names.map((name) => values.get(name) ?? ''), ...(hasModelValues ? [byModel.join(', ')] : [])]
    }),
  }
}

function byField(results: readonly FormResult[]): FormTable {
  return {
    columns: [SOURCE, 'Page', 'Name', 'Label', 'Type', 'Value', 'Confidence', 'Read by'],
    rows: results.flatMap(({ source, fields }) =>
      fields.map(({ page, name, label, expected_data_type, value, confidence, read_by = 'reader' }) => [
        source,
        String(page),
        name,
        label,
        expected_data_type,
        value,
        // Whole, since many locales take a decimal point for part of a date.
        String(Math.floor(confidence)),
        read_by,
      ]),
    ),
  }
}
