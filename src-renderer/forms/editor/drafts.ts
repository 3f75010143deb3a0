import { createStore, type StoreApi } from 'zustand'
import type { Problem } from '../../../src-main/contract/errors.ts'
import { isDoubtful, type Field, type FormResult } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { guardUnsavedWork } from '../../app/unsaved.ts'
import { call, listen, problemOf } from '../../ipc/client.ts'

const UNDO_STEPS = 200

/** `key` stays the same through a rename. It is not stored. */
export type Row = Field & { key: number }
export type Sorting = 'doubtful' | 'page'
/** A control that is to take the focus once it is drawn. */
export type FocusTarget = 'value' | 'name' | 'box'

interface Step {
  rows: Row[]
  /** The field that the step changed. */
  key?: number
}

interface DraftState {
  id: string
  revision: number
  pages: FormResult['pages']
  warnings: string[]
  leftOver: Field[]
  rows: Row[]
  past: Step[]
  future: Step[]
  /** Edits in a row with one `gesture`, such as the letters of a word, are undone together. */
  gesture?: string
  sorting: Sorting
  /** Keys as the table shows them. It is sorted only on request, so that no row moves while it is corrected. */
  order: number[]
  selected?: number
  focus?: FocusTarget
  page: number
  /** What the main process has been given, and what it has written. */
  sent: Row[]
  saved: Row[]
  saveProblem?: Problem
}

/** A document being corrected. It lasts as long as the window, and so does its undo history. */
export type Draft = StoreApi<DraftState>

const drafts = new Map<string, Draft>()
let lastKey = 0

export const keyed = (field: Field): Row => ({ ...field, key: ++lastKey })

guardUnsavedWork(() => [...drafts.values()].some((draft) => draft.getState().saveProblem))
listen('forms.changed', ({ removed }) => removed.forEach((id) => drafts.delete(id)))

export async function openDraft({ id, revision }: Pick<DocumentSummary, 'id' | 'revision'>): Promise<Draft> {
  const known = () => (drafts.get(id)?.getState().revision === revision ? drafts.get(id) : undefined)
  const already = known()
  if (already) return already
  const opened = await call('forms.open', { id })
  // Another caller may have opened it meanwhile.
  const draft = known() ?? createDraft(id, opened)
  drafts.set(id, draft)
  return draft
}

function createDraft(id: string, opened: { result: FormResult; leftOver: Field[]; revision: number }): Draft {
  const { result, leftOver, revision } = opened
  const rows = result.fields.map(keyed)
  const order = orderOf(rows, 'doubtful')
  return createStore<DraftState>(() => ({
    id,
    revision,
    pages: result.pages,
    warnings: result.warnings ?? [],
    leftOver,
    rows,
    sent: rows,
    saved: rows,
    past: [],
    future: [],
    sorting: 'doubtful',
    order,
    selected: order[0],
    page: rows.find(({ key }) => key === order[0])?.page ?? 1,
  }))
}

function orderOf(rows: Row[], sorting: Sorting): number[] {
  const rank = (row: Row) => (sorting === 'doubtful' && isDoubtful(row) ? row.confidence : 100)
  return rows.toSorted((a, b) => rank(a) - rank(b)).map(({ key }) => key)
}

export function sortRows(draft: Draft, sorting: Sorting): void {
  draft.setState(({ rows }) => ({ sorting, order: orderOf(rows, sorting) }))
}

/** The rows in the table's order. Any that an undo has brought back since it was sorted come first. */
export function inOrder(rows: Row[], order: number[]): Row[] {
  const places = new Map(order.map((key, index) => [key, index]))
  return rows.toSorted((a, b) => (places.get(a.key) ?? -1) - (places.get(b.key) ?? -1))
}

export function select(draft: Draft, key: number | undefined, focus?: FocusTarget): void {
  draft.setState(({ rows, page, selected, gesture }) => ({
    selected: key,
    focus,
    page: rows.find((row) => row.key === key)?.page ?? page,
    gesture: key === selected ? gesture : undefined,
  }))
}

export function commit(draft: Draft, rows: Row[], { key, gesture }: { key?: number; gesture?: string } = {}): void {
  draft.setState((state) => ({
    rows,
    past:
      gesture && gesture === state.gesture ? state.past : [...state.past, { rows: state.rows, key }].slice(-UNDO_STEPS),
    future: [],
    gesture,
  }))
  saveSoon(draft)
}

export const undo = (draft: Draft) => travel(draft, 'past', 'future')
export const redo = (draft: Draft) => travel(draft, 'future', 'past')

function travel(draft: Draft, from: 'past' | 'future', to: 'past' | 'future'): void {
  const state = draft.getState()
  const step = state[from].at(-1)
  if (!step) return
  const back = { rows: state.rows, key: step.key }
  draft.setState({ rows: step.rows, [from]: state[from].slice(0, -1), [to]: [...state[to], back], gesture: undefined })
  const isThere = (key?: number) => step.rows.some((row) => row.key === key)
  select(draft, [step.key, state.selected].find(isThere))
  saveSoon(draft)
}

/** Every edit is sent at once, so that closing the window loses none. The main process joins the writes. */
export function saveSoon(draft: Draft): void {
  // The failure is in the draft, where the editor shows it.
  save(draft).catch(() => {})
}

async function save(draft: Draft): Promise<void> {
  const { id, revision, rows, sent, saveProblem } = draft.getState()
  // After a failure it is not known what arrived, so all is sent.
  const known = saveProblem ? [] : sent
  const keepFirst = sharedStart(rows, known)
  const keepLast = sharedStart(rows.slice(keepFirst).reverse(), known.slice(keepFirst).reverse())
  const fields = rows.slice(keepFirst, rows.length - keepLast).map(({ key, ...field }) => field)
  draft.setState({ sent: rows })
  try {
    await call('forms.save', { id, revision, keepFirst, keepLast, fields })
    draft.setState({ saved: rows, saveProblem: undefined })
  } catch (error) {
    draft.setState({ saveProblem: problemOf(error) })
    throw error
  }
}

function sharedStart(a: Row[], b: Row[]): number {
  const index = a.findIndex((row, place) => row !== b[place])
  return index < 0 ? a.length : index
}

/** Before anything that works from the stored fields. Rejects if an edit cannot be saved. */
export async function saveAll(): Promise<void> {
  await Promise.all([...drafts.values()].filter((draft) => draft.getState().saveProblem).map(save))
}
