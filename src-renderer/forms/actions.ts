import { QueryObserver } from '@tanstack/react-query'
import type { ExportFormat } from '../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { uncheckedInWords } from '../../src-main/forms/common/form-checks.ts'
import { kindsOf, pagesInWords } from '../../src-main/forms/common/kinds.ts'
import { call } from '../ipc/client.ts'
import { queryClient, sharedQuery } from '../ipc/queries.ts'
import { baseName, formatCount } from '../ui/format.ts'
import { saveAll } from './editor/drafts.ts'
import { runOrShowError, useNotice, useWay } from './store.ts'

export const templatesQuery = sharedQuery('formTemplates.list')
new QueryObserver(queryClient, templatesQuery).subscribe(({ data }) => {
  const { template } = useWay.getState().way
  if (data && template && !data.items.some(({ name }) => name === template)) useWay.setState({ way: { auto: true } })
})

export const idsOf = (documents: DocumentSummary[]) => documents.map(({ id }) => id)
export const correctionsIn = (documents: DocumentSummary[]) =>
  documents.reduce((sum, { correctedCount }) => sum + correctedCount, 0)
export const isRead = ({ status }: DocumentSummary) => status === 'done'
export const isQueued = ({ status }: DocumentSummary) => status === 'waiting' || status === 'reading'

export const toCheckIn = ({ doubtfulCount, unclaimedCount }: DocumentSummary) => doubtfulCount + unclaimedCount

/** With its pages, when it is only a part of its file. */
export function titleOfDocument({ path, sourcePages }: DocumentSummary, isPart = (sourcePages?.[0] ?? 1) > 1): string {
  return sourcePages && isPart ? `${baseName(path)}, ${pagesInWords(sourcePages)}` : baseName(path)
}

/** The name of each document's kind. */
export const kindsAmong = (documents: DocumentSummary[]) =>
  kindsOf(documents.map(({ template, asked, wording }) => ({ name: asked?.join(', ') ?? template, wording })))

export const joinWithNext = ({ id }: DocumentSummary) =>
  runOrShowError('They were not joined', () => saveAll().then(() => call('forms.join', { id })))

export async function removeForms(documents: DocumentSummary[]): Promise<void> {
  const ids = idsOf(documents)
  await call('forms.remove', { ids })
  const undo = () => runOrShowError('They were not brought back', () => call('forms.undoRemove', { ids }))
  useNotice.setState({ notice: { done: `Removed ${formatCount(ids.length, 'form')}`, undo } })
}

export const stopReading = () => runOrShowError('Reading was not stopped', () => call('forms.stop'))
export const retry = (documents: DocumentSummary[]) =>
  runOrShowError('Reading did not start', () => call('forms.retry', { ids: idsOf(documents) }))
export const reveal = ({ id }: DocumentSummary) =>
  runOrShowError('It cannot be shown', () => call('forms.reveal', { id }))

export function restoreEarlierReading({ id }: DocumentSummary): void {
  runOrShowError('The reading was not changed', () => saveAll().then(() => call('forms.restore', { id })))
}

/** Those of `documents` that are not read are listed in a workbook as left out. */
export function exportForms(documents: DocumentSummary[], format: ExportFormat): void {
  runOrShowError('The export failed', async () => {
    await saveAll()
    const exported = await call('formExport.save', { ids: idsOf(documents), format })
    const unchecked = format === 'schema' ? 0 : documents.reduce((sum, { doubtfulCount }) => sum + doubtfulCount, 0)
    const done = `Exported to ${exported.map(baseName).join(' and ')}${unchecked > 0 ? `. ${uncheckedInWords(unchecked)}` : ''}`
    if (exported.length > 0) useNotice.setState({ notice: { done, isExport: true } })
  })
}
