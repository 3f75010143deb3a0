import type { DataType, Field, FormResult } from '../../contract/forms.ts'

export const JSON_SCHEMA_DIALECT = 'http://json-schema.org/draft-07/schema#'

export interface PropertySchema {
  title: string
  type: 'string' | 'boolean'
  format?: 'date' | 'email'
  pattern?: string
  maxLength?: number
  description?: string
}

export interface FormSchema {
  $schema: string
  title: string
  type: 'object'
  properties: Record<string, PropertySchema>
  additionalProperties: false
}

/** Numbers stay text, because most on a form are codes whose leading zeros and dashes matter. */
const kinds: Record<DataType, Omit<PropertySchema, 'title'>> = {
  string: { type: 'string' },
  numeric: { type: 'string', pattern: '^[-+0-9 .,/()%]*$' },
  currency: { type: 'string', pattern: '^$|[0-9]', description: 'An amount of money' },
  phone: { type: 'string', pattern: '^$|[0-9]', description: 'A phone number' },
  date: { type: 'string', format: 'date' },
  email: { type: 'string', format: 'email' },
  signature: { type: 'string', description: 'A signature' },
  boolean: { type: 'boolean' },
}

/** What a digital copy of the form would ask for. It holds no filled-in value. */
export function jsonSchemaOf({ source, fields }: Pick<FormResult, 'source' | 'fields'>): FormSchema {
  return {
    $schema: JSON_SCHEMA_DIALECT,
    title: source.replace(/(?<=.)\.\w+$/, ''),
    type: 'object',
    properties: Object.fromEntries(fields.map((field) => [field.name, propertyOf(field)])),
    additionalProperties: false,
  }
}

function propertyOf({ name, label, expected_data_type, expected_length }: Field): PropertySchema {
  const kind = kinds[expected_data_type]
  // A date has ten characters here, however many cells the paper gives it.
  const isLimited = expected_length !== null && kind.type === 'string' && kind.format !== 'date'
  return { title: label || name.replaceAll('_', ' '), ...kind, ...(isLimited && { maxLength: expected_length }) }
}
