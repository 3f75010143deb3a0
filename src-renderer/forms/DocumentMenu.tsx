import { DropdownMenu, IconButton } from '@radix-ui/themes'
import { Ellipsis } from 'lucide-react'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { isRead, restoreEarlierReading, reveal } from './actions.ts'
import { openDialog } from './dialogs/store.ts'

export function DocumentMenu({ document }: { document: DocumentSummary }) {
  const ids = [document.id]
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger>
        <IconButton size="1" variant="surface" color="gray" aria-label="More for this form">
          <Ellipsis />
        </IconButton>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content variant="soft" color="gray" align="end">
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
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  )
}
