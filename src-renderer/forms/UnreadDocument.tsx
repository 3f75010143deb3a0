import { Button, Flex, Spinner } from '@radix-ui/themes'
import { CirclePause, Clock, RotateCw } from 'lucide-react'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { EmptyState } from '../ui/EmptyState.tsx'
import { baseName } from '../ui/format.ts'
import { DetailPane } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { retry, reveal } from './actions.ts'
import { DocumentMenu } from './DocumentMenu.tsx'
import { openDialog } from './store.ts'

export function UnreadDocument({ document }: { document: DocumentSummary }) {
  const { status, path, pages } = document
  return (
    <DetailPane
      title={status === 'damaged' ? 'A stored form' : baseName(path)}
      actions={<DocumentMenu document={document} />}
    >
      {status === 'waiting' && (
        <EmptyState icon={<Clock />} title="Waiting its turn" advice="You can check the finished forms meanwhile." />
      )}
      {status === 'reading' && (
        <EmptyState
          icon={<Spinner />}
          title="Reading this form"
          advice={
            pages && pages.total > 1
              ? `${pages.done} of ${pages.total} pages are done.`
              : 'Finding its fields and what is written in them.'
          }
        />
      )}
      {status === 'stopped' && (
        <EmptyState
          icon={<CirclePause />}
          title="Not read yet"
          advice="Reading was stopped before this file was done."
          action={<Button onClick={() => retry([document])}>Read this one</Button>}
        />
      )}
      {(status === 'failed' || status === 'damaged') && <Failure document={document} />}
    </DetailPane>
  )
}

function Failure({ document }: { document: DocumentSummary }) {
  const isFile = document.status === 'failed'
  return (
    <Flex direction="column" gap="4" m="auto" p="5" maxWidth="520px">
      <ProblemNote
        title={isFile ? 'This file could not be read' : 'This form cannot be opened, and is left as it is'}
        problem={document.problem}
      />
      <Flex gap="2">
        {isFile && (
          <Button onClick={() => retry([document])}>
            <RotateCw /> Try again
          </Button>
        )}
        <QuietButton onClick={() => reveal(document)}>Show in folder</QuietButton>
        <QuietButton onClick={() => openDialog({ kind: 'remove', ids: [document.id] })}>Remove</QuietButton>
      </Flex>
    </Flex>
  )
}
