import { Text } from '@radix-ui/themes'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { formatCount } from '../../ui/format.ts'
import { correctionsIn, removeForms, titleOfDocument } from '../actions.ts'
import { closeDialog, closeProps } from '../store.ts'

export function RemoveDialog({ documents }: { documents: DocumentSummary[] }) {
  const [first] = documents
  const corrections = correctionsIn(documents)
  const run = () => removeForms(documents).then(closeDialog)
  return (
    <ActionDialog
      {...closeProps}
      title={`Remove ${first && documents.length === 1 ? titleOfDocument(first) : formatCount(documents.length, 'form')}?`}
      description="What was read goes to the workspace's trash. Your own files stay where they are."
      action={{ label: 'Remove', isDestructive: true, run }}
    >
      {corrections > 0 && (
        <Text weight="medium">That includes {formatCount(corrections, 'value')} that you checked or corrected.</Text>
      )}
    </ActionDialog>
  )
}
