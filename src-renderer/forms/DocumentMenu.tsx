import { DropdownMenu } from '@radix-ui/themes'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { MoreMenu } from '../ui/Menu.tsx'
import { isRead, restoreEarlierReading, reveal } from './actions.ts'
import { openDialog } from './dialogs/store.ts'

export function DocumentMenu({ document }: { document: DocumentSummary }) {
  const ids = [document.id]
  return (
    <MoreMenu aria-label="More for this form">
      {isRead(document) && (
        <>
          <DropdownMenu.Item onSelect={() => openDialog({ kind: 'read-again', id: document.id })}>
            Read again…
          </DropdownMenu.Item>
          <DropdownMenu.Item disabled={!document.hasEarlierReading} onSelect={() => restoreEarlierReading(document)}>
            Switch to the previous reading
          </DropdownMenu.Item>
          <DropdownMenu.Separator />
        </>
      )}
      <DropdownMenu.Item onSelect={() => reveal(document)}>Show in folder</DropdownMenu.Item>
      <DropdownMenu.Item color="red" onSelect={() => openDialog({ kind: 'remove', ids })}>
        Remove…
      </DropdownMenu.Item>
    </MoreMenu>
  )
}
