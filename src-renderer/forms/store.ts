// In the first bundle, so it stays small and imports no schema.
import { queryOptions } from '@tanstack/react-query'
import { create } from 'zustand'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { DocumentSummary, Way } from '../../src-main/contract/ipc/forms.ts'
import { call, listen, problemOf } from '../ipc/client.ts'
import { KEEP_CACHED, queryClient, refresh } from '../ipc/queries.ts'
import { createDialogStore, createLastingStore, createSessionStore } from '../ui/stores.ts'

interface View {
  /** Without one, the first document is shown. */
  id?: string
  /** What is shown in place of a document. */
  pane?: 'table' | 'check'
  hidesList?: boolean
  /** Of the page, where 1 fits its width. It carries over from form to form. */
  zoom?: number
  /** The kind whose forms the table shows. Otherwise it shows all. */
  tableOf?: string
  /** The sheet of tables that it shows. Otherwise it shows the fields. */
  sheet?: string
}
export const useView = createSessionStore<View>('forms-view', {})

/** How the files that are added from now on are read. */
export const useWay = createLastingStore<{ way: Way }>('forms-way', { way: { auto: true } })

export type Notice =
  { title: string; problem: Problem } | { done: string; isExport?: boolean; undo?: () => void } | { leftOut: string }
export const useNotice = create<{ notice?: Notice }>(() => ({}))

let collator: Intl.Collator | undefined

/** The newest batch is on top, in the order of its names and pages. */
function sorted(documents: DocumentSummary[]): DocumentSummary[] {
  const byName = (a: string, b: string) => (collator ??= new Intl.Collator(undefined, { numeric: true })).compare(a, b)
  const startOf = ({ sourcePages }: DocumentSummary) => sourcePages?.[0] ?? 1
  return documents.sort((a, b) => b.addedAt - a.addedAt || byName(a.path, b.path) || startOf(a) - startOf(b))
}

/** Fetched once. Each push then says what changed. */
export const documentsQuery = queryOptions({
  queryKey: ['forms.list'],
  queryFn: () => call('forms.list').then(sorted),
  ...KEEP_CACHED,
})
void refresh(documentsQuery)

listen('forms.changed', ({ changed, removed }) => {
  const documents = queryClient.getQueryData(documentsQuery.queryKey)
  if (!documents) return
  const byId = new Map(documents.map((document) => [document.id, document]))
  const isNews = (document: DocumentSummary) => JSON.stringify(document) !== JSON.stringify(byId.get(document.id))
  // Most keystrokes change nothing in the list.
  if (removed.length === 0 && !changed.some(isNews)) return
  for (const document of changed) byId.set(document.id, document)
  for (const id of removed) byId.delete(id)
  queryClient.setQueryData(documentsQuery.queryKey, sorted([...byId.values()]))
})

export function showDocument(id?: string): void {
  useView.setState({ id, pane: undefined })
}

/** For work that starts from a menu or a drop, and so has no place of its own to show a failure. */
export function runOrShowError(title: string, work: () => Promise<unknown>): void {
  useNotice.setState({ notice: undefined })
  work().catch((error: unknown) => useNotice.setState({ notice: { title, problem: problemOf(error) } }))
}

function showAdded({ ids, notices }: { ids: string[]; notices: string[] }): void {
  if (notices.length > 0) useNotice.setState({ notice: { leftOut: notices.join(' ') } })
  showDocument(queryClient.getQueryData(documentsQuery.queryKey)?.find(({ id }) => ids.includes(id))?.id)
}

export function addForms(choose: () => Promise<string[]>): void {
  runOrShowError('Nothing was added', async () => {
    const paths = await choose()
    if (paths.length > 0) showAdded(await call('forms.add', { paths, ...useWay.getState().way }))
  })
}

export const addFiles = () => addForms(() => call('forms.pickFiles'))
export const addFolder = () => addForms(async () => [(await call('system.pickFolder')) ?? []].flat())
export const addSamples = () =>
  runOrShowError('Nothing was added', async () => showAdded(await call('forms.addSamples')))

type FormDialog =
  | { kind: 'templates' }
  | { kind: 'remove'; ids: string[] }
  | { kind: 'save-template' | 'improve' | 'schema' | 'split'; id: string }
  | { kind: 'columns'; template: string }
  /** Chooses the fields for new files, and offers them for `ids` too. */
  | { kind: 'ask'; ids: string[] }
  /** With `justSaved`, the template was made from this form a moment ago, and is offered for the others. */
  | { kind: 'read-again'; id: string; template?: string; justSaved?: boolean; wording?: string }

export const { useDialog, openDialog, closeDialog, closeProps } = createDialogStore<FormDialog>()
