import type { Field, FormResult, Table } from '../../src-main/contract/forms.ts'

export function fieldOf(name: string, value: string | boolean, rest: Partial<Field> = {}): Field {
  return {
    box: { x: 0.1, y: 0.2, width: 0.3, height: 0.02 },
    page: 1,
    label: name,
    name,
    value,
    confidence: 95,
    expected_data_type: typeof value === 'boolean' ? 'boolean' : 'string',
    expected_length: null,
    ...rest,
  }
}

/** A result of one page, for tests of what comes after reading. */
export function resultOf(source: string, values: Record<string, string | boolean> = {}): FormResult {
  const fields = Object.entries(values).map(([name, value]) => fieldOf(name, value))
  return { version: 1, source, fields, pages: [{ width: 1700, height: 2200, angle: 0, landmarks: [[300, 200, 120]] }] }
}

/** A table on page 1, whose rows lie under each other from `top`, with a row's height between them. */
export function tableWith(columns: string[], rows: string[][], top = 0.4): Table {
  const cellOf = (value: string, row: number, column: number) => {
    const box = { x: 0.1 + 0.2 * column, y: top + 0.04 * row, width: 0.18, height: 0.02 }
    return { value, confidence: 95, page: 1, box }
  }
  return {
    page: 1,
    columns,
    rows: rows.map((values, row) => values.map((value, column) => cellOf(value, row, column))),
  }
}
