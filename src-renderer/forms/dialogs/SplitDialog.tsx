import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { pageInFile } from '../../../src-main/contract/forms.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { ActionDialog } from '../../ui/ActionDialog.tsx'
import { Picker } from '../../ui/Picker.tsx'
import { openDraft, saveAll } from '../editor/drafts.ts'
import { closeDialog, closeProps } from '../store.ts'
import styles from './Dialogs.module.css'

export function SplitDialog({ document }: { document: DocumentSummary }) {
  const { id, revision, sourcePages } = document
  const state = useQuery({
    queryKey: ['form-draft', id, revision],
    queryFn: () => openDraft(document),
    structuralSharing: false,
  }).data?.getState()
  const [chosen, setChosen] = useState<number>()
  const page = chosen ?? Math.max(2, state?.page ?? 2)
  const later = state?.pages.slice(1).map((_, index) => index + 2) ?? []
  const titleOf = (page: number) =>
    (sourcePages?.[0] ?? 1) > 1
      ? `Page ${page} (${pageInFile({ source_pages: sourcePages }, page)} of the file)`
      : `Page ${page}`
  const run = () =>
    saveAll()
      .then(() => call('forms.split', { id, page }))
      .then(closeDialog)
  return (
    <ActionDialog
      {...closeProps}
      title="Split into two forms"
      description="Both are read again, and keep your corrections."
      action={{ label: 'Split', disabled: later.length === 0, run }}
    >
      <label className={styles.labelled}>
        The second form starts on
        <Picker
          value={String(page)}
          options={new Map(later.map((one) => [String(one), titleOf(one)]))}
          onChange={(one) => setChosen(Number(one))}
        />
      </label>
    </ActionDialog>
  )
}
