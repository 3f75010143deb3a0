import { claimFieldName } from '../../../src-main/common/names.ts'
import type { DataType, Field, FieldBox, FormResult } from '../../../src-main/contract/forms.ts'
import { rectOf } from '../../../src-main/documents/common/flat-page.ts'
import { call } from '../../ipc/client.ts'
import { openDialog } from '../store.ts'
import { isField, keyed, type Item, type Row, type Writing } from './content.ts'
import { commit, inOrder, saveSoon, select, sortRows, type Draft, type FocusTarget } from './drafts.ts'

export const BY_USER = { confidence: 100, read_by: 'user' } as const

export const TYPE_NAMES: Record<DataType, string> = {
  string: 'Text',
  numeric: 'Number',
  date: 'Date',
  email: 'Email',
  phone: 'Phone',
  currency: 'Money',
  signature: 'Signature',
  boolean: 'Tick box',
}

export const titleOf = (name: string) => name.replaceAll('_', ' ')

function change(draft: Draft, key: number, changes: Partial<Field>, gesture?: string): void {
  const rows = draft.getState().rows.map((row) => (row.key === key ? { ...row, ...changes } : row))
  commit(draft, { rows }, { key, gesture: gesture && `${gesture} ${key}` })
}

/** A template's field is one column of all its copies, so a change to it opens the columns instead. Says if it did. */
export function editsColumns(draft: Draft, item: Item): boolean {
  const { template } = draft.getState()
  const isColumn = template !== undefined && isField(item) && template.names.includes(item.name)
  if (isColumn) openDialog({ kind: 'columns', template: template.name })
  return isColumn
}

export function setValue(draft: Draft, { key }: Row, value: Field['value']): void {
  change(draft, key, { value, ...BY_USER }, typeof value === 'string' ? 'value' : undefined)
}

export function confirmValue(draft: Draft, { key }: Row): void {
  change(draft, key, BY_USER)
}

export function setType(draft: Draft, { key, value }: Row, type: DataType): void {
  const converted = type === 'boolean' ? Boolean(value) : typeof value === 'string' ? value : value ? 'X' : ''
  change(draft, key, {
    expected_data_type: type,
    value: converted,
    ...(type === 'boolean' && { expected_length: null }),
  })
}

export function setBox(draft: Draft, { key }: Row, box: FieldBox, gesture?: string): void {
  change(draft, key, { box }, gesture)
}

function freeName(rows: Row[], title: string): string {
  const stem = title.trim().replace(/\s+/g, '_')
  const taken = new Set(rows.map(({ name }) => name.toLowerCase()))
  return claimFieldName(stem, taken)
}

/** Returns the name that it got, which no other field has. */
export function rename(draft: Draft, row: Row, title: string): string {
  if (!title.trim()) return row.name
  const name = freeName(
    draft.getState().rows.filter(({ key }) => key !== row.key),
    title,
  )
  change(draft, row.key, { name, label: title.trim() }, 'name')
  return name
}

/** Deletes a field, or dismisses writing that no field took. */
export function removeItem(draft: Draft, removed: Item, focus: FocusTarget): void {
  if (editsColumns(draft, removed)) return
  const { key } = removed
  const state = draft.getState()
  const shown = inOrder(state)
  const index = shown.findIndex((item) => item.key === key)
  const isOther = (item: Item) => item.key !== key
  commit(draft, { rows: state.rows.filter(isOther), unclaimed: state.unclaimed.filter(isOther) }, { key })
  select(draft, (shown[index + 1] ?? shown[index - 1])?.key, focus)
}

export function dismissAllWriting(draft: Draft): void {
  commit(draft, { unclaimed: [] }, { key: draft.getState().selected })
  select(draft, inOrder(draft.getState())[0]?.key, 'value')
}

/** A new field, which is doubtful until it is accepted, and the rows with it in reading order. */
function withNewField(draft: Draft, { key, page, box, text }: Writing): { row: Row; rows: Row[] } {
  const { rows, pages } = draft.getState()
  const label = 'New field'
  const unchecked = { value: text, confidence: 0, expected_data_type: 'string', expected_length: null } as const
  const row = { name: freeName(rows, label), ...unchecked, label, page, box, key }
  const pageGeometry = pages[page - 1]
  const topOf = (field: Field) => (pageGeometry ? rectOf(field.box, pageGeometry).y : 0)
  const before = rows.findLastIndex((other) => other.page < page || (other.page === page && topOf(other) <= topOf(row)))
  return { row, rows: rows.toSpliced(before + 1, 0, row) }
}

export function addField(draft: Draft, box: FieldBox): Row {
  const { order, page, selected } = draft.getState()
  const { row, rows } = withNewField(draft, keyed({ page, box, text: '' }))
  commit(draft, { rows }, { key: row.key })
  draft.setState({ order: order.toSpliced(order.findIndex((key) => key === selected) + 1, 0, row.key) })
  select(draft, row.key, 'name')
  return row
}

/** The field has the writing's key, and so takes its place in the list. */
export function makeField(draft: Draft, writing: Writing): void {
  const { key } = writing
  const unclaimed = draft.getState().unclaimed.filter((other) => other.key !== key)
  commit(draft, { rows: withNewField(draft, writing).rows, unclaimed }, { key })
  select(draft, key, 'name')
}

/** As a field that is checked. With no text, the writing is dismissed. */
export function keepWriting(draft: Draft, writing: Writing, text: string): void {
  const { key } = writing
  const unclaimed = draft.getState().unclaimed.filter((other) => other.key !== key)
  const rows = withNewField(draft, { ...writing, text }).rows.map((row) =>
    row.key === key ? { ...row, ...BY_USER } : row,
  )
  commit(draft, text.trim() ? { rows, unclaimed } : { unclaimed }, { key })
}

/** Fills in an empty field from what is written in its box, unless the user gets there first. */
export async function readBox(draft: Draft, key: number): Promise<void> {
  const find = () => draft.getState().rows.find((row) => row.key === key && row.value === '' && !row.read_by)
  const { id } = draft.getState()
  const field = find()
  if (!field) return
  // If it cannot be read, it stays empty and doubtful, for the user to type.
  const read = await call('forms.readBox', { id, field }).catch(() => undefined)
  if (!read?.value || find()?.box !== field.box) return
  const { value, confidence } = read
  draft.setState(({ rows }) => ({ rows: rows.map((row) => (row.key === key ? { ...row, value, confidence } : row)) }))
  saveSoon(draft)
}

/** Takes a model's fields as one edit, and returns how many of them differ. */
export function takeImproved(draft: Draft, { fields, warnings = [] }: FormResult): number {
  const { rows, sorting } = draft.getState()
  const differs = (a: Field, b?: Field) =>
    (['name', 'value', 'expected_data_type'] as const).some((part) => a[part] !== b?.[part])
  const changed = fields.filter((field, index) => differs(field, rows[index])).length
  draft.setState({ warnings })
  if (changed === 0) return 0
  commit(draft, { rows: fields.map((field, index) => ({ ...field, key: rows[index]?.key ?? keyed(field).key })) })
  sortRows(draft, sorting)
  return changed
}
