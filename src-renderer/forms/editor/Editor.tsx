import { Box, Button, DropdownMenu, Flex } from '@radix-ui/themes'
import { LayoutTemplate, Sparkles } from 'lucide-react'
import { useEffect, useState } from 'react'
import { useStore } from 'zustand'
import type { Problem } from '../../../src-main/contract/errors.ts'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { problemOf } from '../../ipc/client.ts'
import { baseName } from '../../ui/format.ts'
import { DetailPane } from '../../ui/Pane.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { idsOf, isRead, useTemplates } from '../actions.ts'
import { openDialog } from '../dialogs/store.ts'
import { DocumentMenu } from '../DocumentMenu.tsx'
import { ExportMenu } from '../ExportMenu.tsx'
import { useDocuments } from '../store.ts'
import { openDraft, redo, undo, type Draft } from './drafts.ts'
import styles from './Editor.module.css'
import { FieldTable } from './FieldTable.tsx'
import { PageView } from './PageView.tsx'
import { Remarks } from './Remarks.tsx'

const plain = { size: '1', variant: 'surface', color: 'gray', highContrast: true } as const

export function Editor({ document }: { document: DocumentSummary }) {
  const { id, revision, path } = document
  const [{ draft, problem }, setOpened] = useState<{ draft?: Draft; problem?: Problem }>({})
  useEffect(() => {
    openDraft({ id, revision }).then(
      (draft) => setOpened({ draft }),
      (error) => setOpened({ problem: problemOf(error) }),
    )
  }, [id, revision])
  useUndoKeys(draft)
  return (
    <DetailPane title={baseName(path)} actions={<Actions document={document} draft={draft} />}>
      {problem && (
        <Box p="5">
          <ProblemNote title="This form cannot be opened" problem={problem} />
        </Box>
      )}
      {draft && (
        <>
          <Remarks document={document} draft={draft} />
          <div className={styles.split}>
            <PageView draft={draft} />
            <FieldTable draft={draft} />
          </div>
        </>
      )}
    </DetailPane>
  )
}

/** One history for every kind of edit, in place of each text box's own. */
function useUndoKeys(draft?: Draft): void {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const key = event.key.toLowerCase()
      if (!draft || !(event.ctrlKey || event.metaKey) || event.altKey || (key !== 'z' && key !== 'y')) return
      if ((event.target as Element).closest('[role=dialog], [type=search]')) return
      event.preventDefault()
      ;(key === 'y' || event.shiftKey ? redo : undo)(draft)
    }
    window.addEventListener('keydown', onKeyDown)
    return () => window.removeEventListener('keydown', onKeyDown)
  }, [draft])
}

function Actions({ document, draft }: { document: DocumentSummary; draft?: Draft }) {
  const { id, template, fieldCount } = document
  const read = useDocuments((state) => state.documents)?.filter(isRead) ?? []
  const templates = useTemplates((state) => state.value) ?? []
  const all = read.length > 1 ? [{ title: `All ${read.length} forms`, ids: idsOf(read) }] : []
  return (
    <Flex align="center" gap="2">
      {draft && <SaveState draft={draft} />}
      <Button
        {...plain}
        aria-label="Improve with a model"
        disabled={fieldCount === 0}
        onClick={() => openDialog({ kind: 'improve', id })}
      >
        <Sparkles />
        <span>
          Improve<span className={styles.whenWide}> with a model</span>
        </span>
      </Button>
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger>
          <Button {...plain}>
            <LayoutTemplate /> Template
          </Button>
        </DropdownMenu.Trigger>
        <DropdownMenu.Content variant="soft" color="gray" align="end">
          {template && <DropdownMenu.Label style={{ color: 'var(--gray-11)' }}>Uses “{template}”</DropdownMenu.Label>}
          <DropdownMenu.Item disabled={fieldCount === 0} onSelect={() => openDialog({ kind: 'save-template', id })}>
            Save as a template…
          </DropdownMenu.Item>
          <DropdownMenu.Item
            disabled={templates.length === 0}
            onSelect={() =>
              openDialog({
                kind: 'read-again',
                id,
                template: templates.find(({ name }) => name === template)?.name ?? templates[0]?.name,
              })
            }
          >
            Read with a template…
          </DropdownMenu.Item>
          <DropdownMenu.Separator />
          <DropdownMenu.Item onSelect={() => openDialog({ kind: 'templates' })}>All templates…</DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Root>
      <ExportMenu scopes={[{ title: 'This form', ids: [id] }, ...all]} schemaOf={id} />
      <DocumentMenu document={document} />
    </Flex>
  )
}

function SaveState({ draft }: { draft: Draft }) {
  const text = useStore(draft, ({ rows, saved, saveProblem, past, future }) => {
    if (saveProblem) return 'Not saved'
    if (rows !== saved) return 'Saving…'
    return past.length + future.length > 0 ? 'Saved' : ''
  })
  return <span className={styles.saveState}>{text}</span>
}
