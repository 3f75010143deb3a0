// In the first bundle, so it stays small and imports no schema.
import { create } from 'zustand'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { call, listen, problemOf } from '../ipc/client.ts'
import { createLastingStore } from '../ui/lasting-store.ts'

/** `documents` is undefined until the list has come. */
export const useDocuments = create<{ documents?: DocumentSummary[]; problem?: Problem }>(() => ({}))

interface View {
  /** Without one, the first document is shown. */
  id?: string
  showsTable: boolean
  hidesList?: boolean
  /** Of the page, where 1 fits its width. It carries over from form to form. */
  zoom?: number
  /** The template whose forms the table shows. Otherwise it shows all. */
  tableOf?: string
  /** The sheet of tables that it shows. Otherwise it shows the fields. */
  sheet?: string
  /** The template that files added from now on are read with. */
  templateForNew?: string
}
export const useView = createLastingStore<View>('forms-view', { showsTable: false })

export type Notice = { title: string; problem: Problem } | { done: string; isExport?: boolean } | { leftOut: string }
export const useNotice = create<{ notice?: Notice }>(() => ({}))

let collator: Intl.Collator | undefined

/** The newest batch is on top, in the order of its names. */
function setDocuments(documents: DocumentSummary[]): void {
  const byName = (a: string, b: string) => (collator ??= new Intl.Collator(undefined, { numeric: true })).compare(a, b)
  useDocuments.setState({ documents: documents.sort((a, b) => b.addedAt - a.addedAt || byName(a.path, b.path)) })
}

call('forms.list').then(setDocuments, (error) => useDocuments.setState({ problem: problemOf(error) }))

listen('forms.changed', ({ changed, removed }) => {
  const { documents } = useDocuments.getState()
  if (!documents) return
  const byId = new Map(documents.map((document) => [document.id, document]))
  const isNews = (document: DocumentSummary) => JSON.stringify(document) !== JSON.stringify(byId.get(document.id))
  // Most keystrokes change nothing in the list.
  if (removed.length === 0 && !changed.some(isNews)) return
  for (const document of changed) byId.set(document.id, document)
  for (const id of removed) byId.delete(id)
  setDocuments([...byId.values()])
})

export function showDocument(id?: string): void {
  useView.setState({ id, showsTable: false })
}

/** For work that starts from a menu or a drop, and so has no place of its own to show a failure. */
export function attempt(title: string, work: () => Promise<unknown>): void {
  useNotice.setState({ notice: undefined })
  work().catch((error: unknown) => useNotice.setState({ notice: { title, problem: problemOf(error) } }))
}

function showAdded({ ids, notices }: { ids: string[]; notices: string[] }): void {
  if (notices.length > 0) useNotice.setState({ notice: { leftOut: notices.join(' ') } })
  showDocument(useDocuments.getState().documents?.find(({ id }) => ids.includes(id))?.id)
}

export function addForms(choose: () => Promise<string[]>): void {
  attempt('Nothing was added', async () => {
    const paths = await choose()
    if (paths.length > 0) showAdded(await call('forms.add', { paths, template: useView.getState().templateForNew }))
  })
}

export const addFiles = () => addForms(() => call('forms.pickFiles'))
export const addFolder = () => addForms(async () => [(await call('system.pickFolder')) ?? []].flat())
export const addSamples = () => attempt('Nothing was added', async () => showAdded(await call('forms.addSamples')))
