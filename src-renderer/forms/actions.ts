import type { ExportFormat } from '../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { call } from '../ipc/client.ts'
import { createQuery } from '../ipc/query.ts'
import { baseName } from '../ui/format.ts'
import { saveAll } from './editor/drafts.ts'
import { attempt, useNotice, useView } from './store.ts'

export const useTemplates = createQuery(() => call('formTemplates.list'))
useTemplates.subscribe(({ value }) => {
  const { templateForNew } = useView.getState()
  if (value && !value.items.some(({ name }) => name === templateForNew)) useView.setState({ templateForNew: undefined })
})

export const idsOf = (documents: DocumentSummary[]) => documents.map(({ id }) => id)
export const correctionsIn = (documents: DocumentSummary[]) =>
  documents.reduce((sum, { correctedCount }) => sum + correctedCount, 0)
export const isRead = ({ status }: DocumentSummary) => status === 'done'
export const isQueued = ({ status }: DocumentSummary) => status === 'waiting' || status === 'reading'

export const stopReading = () => attempt('Reading was not stopped', () => call('forms.stop'))
export const retry = (documents: DocumentSummary[]) =>
  attempt('Reading did not start', () => call('forms.retry', { ids: idsOf(documents) }))
export const reveal = ({ id }: DocumentSummary) => attempt('It cannot be shown', () => call('forms.reveal', { id }))

export function restoreEarlierReading({ id }: DocumentSummary): void {
  attempt('The reading was not changed', () => saveAll().then(() => call('forms.restore', { id })))
}

export function exportForms(ids: string[], format: ExportFormat): void {
  attempt('The export failed', async () => {
    await saveAll()
    const exported = await call('formExport.save', { ids, format })
    const done = `Exported to ${exported.map(baseName).join(' and ')}`
    if (exported.length > 0) useNotice.setState({ notice: { done, isExport: true } })
  })
}
