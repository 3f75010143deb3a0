import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { useMenuCommand } from '../app/menu.ts'
import { DocumentList } from './DocumentList.tsx'
import { UnreadDocument } from './UnreadDocument.tsx'
import { stopReading } from './actions.ts'
import { CheckQueue } from './check/CheckQueue.tsx'
import { FormDialogs } from './dialogs/FormDialogs.tsx'
import { Editor } from './editor/Editor.tsx'
import { useView } from './store.ts'
import { TableView } from './table/TableView.tsx'

export function Documents({ documents }: { documents: DocumentSummary[] }) {
  const { id, pane, hidesList } = useView()
  useMenuCommand('stop', stopReading)
  const current = documents.find((document) => document.id === id) ?? documents[0]
  const isEditing = !pane && current?.status === 'done'
  return (
    <>
      {!(hidesList && isEditing) && <DocumentList documents={documents} selected={pane ? undefined : current} />}
      {pane === 'check' ? (
        <CheckQueue documents={documents} />
      ) : pane === 'table' ? (
        <TableView documents={documents} />
      ) : isEditing ? (
        <Editor key={`${current.id} ${current.revision}`} document={current} />
      ) : (
        current && <UnreadDocument document={current} />
      )}
      <FormDialogs documents={documents} />
    </>
  )
}
