import { createStore, type StoreApi } from 'zustand'
import type { Problem } from '../../../src-main/contract/errors.ts'
import { DOUBTFUL_BELOW, isDoubtful, type Field, type FormResult } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { withFaults } from '../../../src-main/forms/common/rules.ts'
import { guardUnsavedWork } from '../../app/unsaved.ts'
import { call, listen, problemOf } from '../../ipc/client.ts'
import { contentOf, editBetween, isField, locate, type Content, type Item } from './content.ts'

const UNDO_STEPS = 200

type Sorting = 'doubtful' | 'page'
/** A control that is to take the focus once it is drawn. */
export type FocusTarget = 'value' | 'name' | 'box'

interface Step {
  content: Content
  /** What the step changed. */
  key?: number
}

interface DraftState extends Content {
  id: string
  revision: number
  pages: FormResult['pages']
  habits: FormResult['habits']
  /** The saved template that it is a copy of, and the names of that one's fields. */
  template?: { name: string; names: string[] }
  warnings: string[]
  leftOver: Field[]
  past: Step[]
  future: Step[]
  /** Edits in a row with one `gesture`, such as the letters of a word, are undone together. */
  gesture?: string
  sorting: Sorting
  /** Keys as the list shows them. It is sorted only on request, so that no row moves while it is corrected. */
  order: number[]
  selected?: number
  focus?: FocusTarget
  page: number
  /** The key of the table that the grid shows. */
  table?: number
  /** What the main process has been given, and what it has written. */
  sent: Content
  saved: Content
  saveProblem?: Problem
}

/** A document being corrected. It lasts as long as the window, and so does its undo history. */
export type Draft = StoreApi<DraftState>

const drafts = new Map<string, Draft>()

const contentIn = ({ rows, tables, unclaimed }: Content): Content => ({ rows, tables, unclaimed })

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
  const content = contentOf(result)
  const order = orderOf(content, 'doubtful')
  const cells = content.tables.flatMap(({ rows }) => rows.flat())
  const isListClear = content.unclaimed.length === 0 && !content.rows.some(isDoubtful)
  const selected = (isListClear ? cells.find(isDoubtful)?.key : undefined) ?? order[0] ?? cells[0]?.key
  return createStore<DraftState>(() => ({
    id,
    revision,
    pages: result.pages,
    habits: result.habits,
    warnings: result.warnings ?? [],
    leftOver,
    ...content,
    sent: content,
    saved: content,
    past: [],
    future: [],
    sorting: 'doubtful',
    order,
    selected,
    page: 1,
    ...locate(content, selected),
  }))
}

function orderOf({ rows, unclaimed }: Content, sorting: Sorting): number[] {
  // Writing that no field took follows the doubtful fields, or the fields of its page.
  const doubt = (item: Item) => (!isField(item) ? DOUBTFUL_BELOW : isDoubtful(item) ? item.confidence : 100)
  const rank = (item: Item) => (sorting === 'doubtful' ? doubt(item) : item.page)
  return [...rows, ...unclaimed].sort((a, b) => rank(a) - rank(b)).map(({ key }) => key)
}

export function sortRows(draft: Draft, sorting: Sorting): void {
  draft.setState((state) => ({ sorting, order: orderOf(state, sorting) }))
}

/** The list in its order. Any item that an undo has brought back since it was sorted comes first. */
export function inOrder({ rows, unclaimed, order }: Pick<DraftState, 'rows' | 'unclaimed' | 'order'>): Item[] {
  const places = new Map(order.map((key, index) => [key, index]))
  return [...rows, ...unclaimed].sort((a, b) => (places.get(a.key) ?? -1) - (places.get(b.key) ?? -1))
}

export function select(draft: Draft, key: number | undefined, focus?: FocusTarget): void {
  draft.setState((state) => ({
    selected: key,
    focus,
    ...locate(state, key),
    gesture: key === state.selected ? state.gesture : undefined,
  }))
}

export function commit(draft: Draft, changes: Partial<Content>, edit: { key?: number; gesture?: string } = {}): void {
  const { key, gesture } = edit
  draft.setState((state) => ({
    ...changes,
    ...(changes.rows && { rows: withFaults(changes.rows) }),
    past:
      gesture && gesture === state.gesture
        ? state.past
        : [...state.past, { content: contentIn(state), key }].slice(-UNDO_STEPS),
    future: [],
    gesture,
  }))
  saveSoon(draft)
}

export const undo = (draft: Draft) => stepThroughHistory(draft, 'past', 'future')
export const redo = (draft: Draft) => stepThroughHistory(draft, 'future', 'past')

function stepThroughHistory(draft: Draft, from: 'past' | 'future', to: 'past' | 'future'): void {
  const state = draft.getState()
  const step = state[from].at(-1)
  if (!step) return
  const back = { content: contentIn(state), key: step.key }
  draft.setState({ ...step.content, [from]: state[from].slice(0, -1), [to]: [...state[to], back], gesture: undefined })
  const isThere = (key?: number) => locate(step.content, key) !== undefined
  select(draft, [step.key, state.selected].find(isThere))
  saveSoon(draft)
}

/** Every edit is sent at once, so that closing the window loses none. The main process joins the writes. */
export function saveSoon(draft: Draft): void {
  // The failure is in the draft, where the editor shows it.
  save(draft).catch(() => {})
}

async function save(draft: Draft): Promise<void> {
  const { id, revision, sent, saveProblem } = draft.getState()
  const content = contentIn(draft.getState())
  // After a failure it is not known what arrived, so all is sent.
  const edit = editBetween(saveProblem ? undefined : sent, content)
  draft.setState({ sent: content })
  try {
    await call('forms.save', { id, revision, ...edit })
    draft.setState({ saved: content, saveProblem: undefined })
  } catch (error) {
    draft.setState({ saveProblem: problemOf(error) })
    throw error
  }
}

/** Before anything that works from the stored fields. Rejects if an edit cannot be saved. */
export async function saveAll(): Promise<void> {
  await Promise.all([...drafts.values()].filter((draft) => draft.getState().saveProblem).map(save))
}
