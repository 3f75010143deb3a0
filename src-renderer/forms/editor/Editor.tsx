import { Box, DropdownMenu, Flex } from '@radix-ui/themes'
import { LayoutTemplate, Sparkles } from 'lucide-react'
import { useCallback, useDeferredValue, useEffect, useMemo } from 'react'
import { useStore } from 'zustand'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { useAnswer } from '../../ipc/use-answer.ts'
import { QuietButton } from '../../ui/buttons.tsx'
import { baseName } from '../../ui/format.ts'
import { Menu } from '../../ui/Menu.tsx'
import { DetailPane } from '../../ui/Pane.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { idsOf, isRead, useTemplates } from '../actions.ts'
import { openDialog } from '../dialogs/store.ts'
import { DocumentMenu } from '../DocumentMenu.tsx'
import { ExportMenu } from '../ExportMenu.tsx'
import { useDocuments } from '../store.ts'
import { normalizedIn } from './content.ts'
import { openDraft, redo, undo, type Draft } from './drafts.ts'
import styles from './Editor.module.css'
import { FieldTable } from './FieldTable.tsx'
import { PageView } from './PageView.tsx'
import { Remarks } from './Remarks.tsx'
import { TablePane } from './TablePane.tsx'

export function Editor({ document }: { document: DocumentSummary }) {
  const { id, revision, path } = document
  const { value: draft, problem } = useAnswer(useCallback(() => openDraft({ id, revision }), [id, revision]))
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
          <Panes draft={draft} />
        </>
      )}
    </DetailPane>
  )
}

function Panes({ draft }: { draft: Draft }) {
  // Deferred, so that typing never waits for a long document's dates and amounts.
  const rows = useDeferredValue(useStore(draft, (state) => state.rows))
  const tables = useDeferredValue(useStore(draft, (state) => state.tables))
  const normalized = useMemo(() => normalizedIn({ rows, tables }), [rows, tables])
  return (
    <>
      <div className={styles.split}>
        <PageView draft={draft} />
        <FieldTable draft={draft} normalized={normalized} />
      </div>
      <TablePane draft={draft} normalized={normalized} />
    </>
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
  const templates = useTemplates((state) => state.value?.items) ?? []
  const all = read.length > 1 ? [{ title: `All ${read.length} forms`, ids: idsOf(read) }] : []
  return (
    <Flex align="center" gap="2">
      {draft && <SaveState draft={draft} />}
      <QuietButton
        size="1"
        aria-label="Improve with a model"
        disabled={fieldCount === 0}
        onClick={() => openDialog({ kind: 'improve', id })}
      >
        <Sparkles />
        <span>
          Improve<span className={styles.whenWide}> with a model</span>
        </span>
      </QuietButton>
      <Menu
        trigger={
          <QuietButton size="1">
            <LayoutTemplate /> Template
          </QuietButton>
        }
      >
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
      </Menu>
      <ExportMenu scopes={[{ title: 'This form', ids: [id] }, ...all]} schemaOf={id} />
      <DocumentMenu document={document} />
    </Flex>
  )
}

function SaveState({ draft }: { draft: Draft }) {
  const text = useStore(draft, ({ sent, saved, saveProblem, past, future }) => {
    if (saveProblem) return 'Not saved'
    if (sent !== saved) return 'Saving…'
    return past.length + future.length > 0 ? 'Saved' : ''
  })
  return <span className={styles.saveState}>{text}</span>
}
