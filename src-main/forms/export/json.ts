import { JSON_SCHEMA_DIALECT, jsonSchemaOf } from '../../contract/form-schema.ts'
import { haveSameFields } from '../../contract/form-table.ts'
import type { Field, FormResult } from '../../contract/forms.ts'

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

/** A field a line, which reads like a table and compares well. */
function resultJson({ source, fields, template, warnings, pages, version }: FormResult): string {
  const entries = Object.entries({ source, fields: fields.map(inOrder), template, warnings, pages, version })
  const lines = entries.flatMap(([key, value]) => {
    if (value === undefined) return []
    if (!Array.isArray(value) || value.length === 0) return `  "${key}": ${JSON.stringify(value)}`
    return `  "${key}": [\n${value.map((item) => `    ${JSON.stringify(item)}`).join(',\n')}\n  ]`
  })
  return `{\n${lines.join(',\n')}\n}`
}

/** The first five keys are those of the Microbots walkthrough. */
function inOrder(field: Field): Field {
  const { name, value, confidence, expected_data_type, expected_length, label, page, box, read_by } = field
  return { name, value, confidence, expected_data_type, expected_length, label, page, box, read_by }
}
