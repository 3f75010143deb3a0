import { claimFieldName } from '../common/names.ts'
import { InputError } from '../contract/errors.ts'
import type { Field, FormResult } from '../contract/forms.ts'
import type { TemplateColumn } from '../contract/ipc/forms.ts'
import { completed } from './common/rules.ts'

/** Gives what makes the template, or any copy of it, have these columns in this order. */
export function columnChange(template: FormResult, columns: TemplateColumn[]): (result: FormResult) => FormResult {
  const before = new Map(template.fields.map((field) => [field.name, field]))
  const isRenamed = ({ name, label }: TemplateColumn) => label.trim() !== '' && label !== before.get(name)?.label
  const taken = new Set(columns.filter((column) => !isRenamed(column)).map(({ name }) => name.toLowerCase()))
  const names = new Map<string, string>()
  for (const column of columns) {
    const { name, label, expected_data_type } = column
    const was = before.get(name)
    if (!was || names.has(name) || (was.expected_data_type === 'boolean') !== (expected_data_type === 'boolean')) {
      throw new InputError(
        'template-changed',
        `The template has no such column as "${name}".`,
        'Open its columns again.',
      )
    }
    names.set(name, isRenamed(column) ? claimFieldName(label.trim().replace(/\s+/g, '_'), taken) : name)
  }

  return (result) => {
    const fields = new Map(result.fields.map((field) => [field.name, field]))
    const kept = columns.flatMap(({ name, label, expected_data_type, rules }): Field[] => {
      const field = fields.get(name)
      const sum_of = rules?.sum_of?.flatMap((part) => names.get(part) ?? [])
      const column = {
        name: names.get(name) ?? name,
        label: label.trim(),
        expected_data_type,
        rules: rules && { ...rules, sum_of },
      }
      return field ? [{ ...field, ...column }] : []
    })
    // A field that only this copy has stays.
    const own = new Set(taken)
    const extra = result.fields.filter(({ name }) => !before.has(name))
    return completed({
      ...result,
      fields: [...kept, ...extra.map((field) => ({ ...field, name: claimFieldName(field.name, own) }))],
    })
  }
}
