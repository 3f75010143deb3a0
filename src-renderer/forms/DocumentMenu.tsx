import { DropdownMenu } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { MoreMenu } from '../ui/Menu.tsx'
import { isRead, joinWithNext, restoreEarlierReading, reveal } from './actions.ts'
import { documentsQuery, openDialog } from './store.ts'

export function DocumentMenu({ document }: { document: DocumentSummary }) {
  const ids = [document.id]
  const [first = 1, last = Infinity] = document.sourcePages ?? []
  const hasNext = useQuery(documentsQuery).data?.some(
    ({ path, sourcePages }) => path === document.path && (sourcePages?.[0] ?? 0) > last,
  )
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
          <DropdownMenu.Item disabled={first === last} onSelect={() => openDialog({ kind: 'split', id: document.id })}>
            Split…
          </DropdownMenu.Item>
          <DropdownMenu.Item disabled={!hasNext} onSelect={() => joinWithNext(document)}>
            Join with the next in its file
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
