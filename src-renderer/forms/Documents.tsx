import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { useMenuCommand } from '../app/menu.ts'
import { stopReading } from './actions.ts'
import { FormDialogs } from './dialogs/FormDialogs.tsx'
import { DocumentList } from './DocumentList.tsx'
import { Editor } from './editor/Editor.tsx'
import { useView } from './store.ts'
import { TableView } from './table/TableView.tsx'
import { UnreadDocument } from './UnreadDocument.tsx'

export function Documents({ documents }: { documents: DocumentSummary[] }) {
  const { id, showsTable, hidesList } = useView()
  useMenuCommand('stop', stopReading)
  const current = documents.find((document) => document.id === id) ?? documents[0]
  const isEditing = !showsTable && current?.status === 'done'
  return (
    <>
      {!(hidesList && isEditing) && <DocumentList documents={documents} selected={showsTable ? undefined : current} />}
      {showsTable ? (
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
