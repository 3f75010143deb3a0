import { InputError } from '../../contract/errors.ts'
import type { FormResult } from '../../contract/forms.ts'
import type { Edit, Splice } from '../../contract/ipc/forms.ts'
import { completed } from '../common/rules.ts'

function spliced<Item>(stored: Item[] = [], { keepFirst, keepLast, items }: Splice<Item>): Item[] {
  return [...stored.slice(0, keepFirst), ...items, ...stored.slice(stored.length - keepLast)]
}

/** It gets no key for a list that is empty. Every `normalized` and `fault` is worked out again, since one value can decide others. */
export function withLists(result: FormResult, lists: Required<Pick<FormResult, 'fields' | 'tables' | 'unclaimed'>>) {
  const { tables, unclaimed, ...rest } = result
  return completed({
    ...rest,
    fields: lists.fields,
    ...(lists.tables.length > 0 && { tables: lists.tables }),
    ...(lists.unclaimed.length > 0 && { unclaimed: lists.unclaimed }),
  })
}

/** The result after an edit in the window. */
export function edited(result: FormResult, edit: Edit): FormResult {
  const fields = spliced(result.fields, edit.fields)
  if (new Set(fields.map(({ name }) => name)).size < fields.length) {
    throw new InputError('same-name', 'Two fields have one name.', 'Rename one of them.')
  }
  const [tables, unclaimed] = [spliced(result.tables, edit.tables), spliced(result.unclaimed, edit.unclaimed)]
  return withLists(result, { fields, tables, unclaimed })
}
