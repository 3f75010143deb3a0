import { useEffect } from 'react'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { haveSameLayout } from '../../../src-main/forms/common/kinds.ts'
import { closeDialog, useDialog } from '../store.ts'
import { AskDialog } from './AskDialog.tsx'
import { ColumnsDialog } from './ColumnsDialog.tsx'
import { ImproveDialog } from './ImproveDialog.tsx'
import { ReadAgainDialog } from './ReadAgainDialog.tsx'
import { RemoveDialog } from './RemoveDialog.tsx'
import { SchemaDialog } from './SchemaDialog.tsx'
import { SplitDialog } from './SplitDialog.tsx'
import { SaveTemplateDialog, TemplatesDialog } from './TemplateDialogs.tsx'

export function FormDialogs({ documents }: { documents: DocumentSummary[] }) {
  const dialog = useDialog()
  useEffect(() => closeDialog, [])
  if (!dialog) return null
  function among(ids: string[]) {
    const wanted = new Set(ids)
    return documents.filter(({ id }) => wanted.has(id))
  }
  if (dialog.kind === 'templates') return <TemplatesDialog />
  if (dialog.kind === 'columns') return <ColumnsDialog template={dialog.template} />
  if (dialog.kind === 'ask') return <AskDialog documents={among(dialog.ids)} />
  if (dialog.kind === 'remove') return <RemoveDialog documents={among(dialog.ids)} />

  const document = documents.find(({ id }) => id === dialog.id)
  if (!document) return null
  const others = documents.filter(
    (other) => other !== document && other.status !== 'damaged' && other.status !== 'failed',
  )
  switch (dialog.kind) {
    case 'read-again':
      return (
        <ReadAgainDialog
          {...dialog}
          document={document}
          others={dialog.justSaved ? copiesOf(dialog.wording, others) : others}
        />
      )
    case 'save-template':
      return <SaveTemplateDialog document={document} hasOthers={copiesOf(document.wording, others).length > 0} />
    case 'split':
      return <SplitDialog document={document} />
    case 'improve':
      return <ImproveDialog document={document} />
    case 'schema':
      return <SchemaDialog document={document} />
  }
}

/** Those with no template that may be copies of a form with this wording. */
function copiesOf(wording: string | undefined, others: DocumentSummary[]): DocumentSummary[] {
  const open = others.filter(({ template, asked }) => !template && !asked)
  // Nothing is known of the layout of one that is unread, or was read by the release.
  return open.filter(
    (other) => !wording || !other.sourcePages || (other.wording && haveSameLayout(wording, other.wording)),
  )
}
