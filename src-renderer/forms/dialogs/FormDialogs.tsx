import { useEffect } from 'react'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { ImproveDialog } from './ImproveDialog.tsx'
import { ReadAgainDialog } from './ReadAgainDialog.tsx'
import { RemoveDialog } from './RemoveDialog.tsx'
import { SchemaDialog } from './SchemaDialog.tsx'
import { closeDialog, useDialog } from './store.ts'
import { SaveTemplateDialog, TemplatesDialog } from './TemplateDialogs.tsx'

export function FormDialogs({ documents }: { documents: DocumentSummary[] }) {
  const dialog = useDialog()
  useEffect(() => closeDialog, [])
  if (!dialog) return null
  if (dialog.kind === 'templates') return <TemplatesDialog />
  if (dialog.kind === 'remove')
    return <RemoveDialog documents={documents.filter(({ id }) => dialog.ids.includes(id))} />

  const document = documents.find(({ id }) => id === dialog.id)
  if (!document) return null
  const others = documents.filter(
    (other) => other !== document && other.status !== 'damaged' && other.status !== 'failed',
  )
  switch (dialog.kind) {
    case 'read-again':
      return <ReadAgainDialog {...dialog} document={document} others={others} />
    case 'save-template':
      return <SaveTemplateDialog document={document} hasOthers={others.length > 0} />
    case 'improve':
      return <ImproveDialog document={document} />
    case 'schema':
      return <SchemaDialog document={document} />
  }
}
