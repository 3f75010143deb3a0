import type { Field, FormResult, Table } from '../../contract/forms.ts'
import { JSON_SCHEMA_DIALECT, jsonSchemaOf } from '../common/form-schema.ts'
import { haveSameFields } from '../common/form-table.ts'
import { withFaultShown } from '../common/rules.ts'

/** One result is an object, and any other number a list. */
export function resultsJson(results: readonly FormResult[]): string {
  const texts = results.map(resultJson).join(',\n')
  return results.length === 1 ? `${texts}\n` : `[\n${texts}\n]\n`
}

/** One schema, which admits any of the forms. */
export function schemaJson(results: readonly FormResult[]): string {
  const schemas = results.map(jsonSchemaOf)
  const anyOf = schemas.map(({ $schema, ...schema }) => schema)
  const schema = haveSameFields(results) ? schemas[0] : { $schema: JSON_SCHEMA_DIALECT, anyOf }
  return `${JSON.stringify(schema ?? { $schema: JSON_SCHEMA_DIALECT }, null, 2)}\n`
}

/** A field, or a row of a table, on each line, which reads like a table and compares well. */
function resultJson(result: FormResult): string {
  const { source, source_pages, blank_pages, kind, fields, tables, unclaimed, template, warnings, pages, ...rest } =
    result
  const head = { source, source_pages, blank_pages, kind, fields: fields.map(withFaultShown).map(inOrder) }
  const whole = { ...head, tables, unclaimed, template, warnings, pages, ...rest }
  const lines = Object.entries(whole).flatMap(([key, value]) => {
    if (value === undefined) return []
    if (!Array.isArray(value) || typeof value[0] === 'number') return `  "${key}": ${JSON.stringify(value)}`
    const items = key === 'tables' && tables ? tables.map(tableJson) : value.map((item) => JSON.stringify(item))
    return `  "${key}": ${listJson(items, '  ')}`
  })
  return `{\n${lines.join(',\n')}\n}`
}

function listJson(items: string[], indent: string): string {
  return items.length === 0 ? '[]' : `[\n${items.map((item) => `${indent}  ${item}`).join(',\n')}\n${indent}]`
}

function tableJson({ page, columns, rows }: Table): string {
  const lines = rows.map((row) => JSON.stringify(row.map(({ value, ...rest }) => ({ value, ...rest }))))
  return `{"page":${page},"columns":${JSON.stringify(columns)},"rows":${listJson(lines, '    ')}}`
}

/** The first five keys are those of the Microbots walkthrough. */
function inOrder(field: Field): Field {
  const { name, value, confidence, expected_data_type, expected_length, label, page, box, ...rest } = field
  return { name, value, confidence, expected_data_type, expected_length, label, page, box, ...rest }
}
