import { LayoutTemplate, Sparkles } from 'lucide-react'
import { Box, DropdownMenu, Flex } from '@radix-ui/themes'
import { useDeferredValue, useEffect, useMemo } from 'react'
import { useQuery } from '@tanstack/react-query'
import { useStore } from 'zustand'
import type { DocumentSummary } from '../../../src-main/contract/ipc/forms.ts'
import { call } from '../../ipc/client.ts'
import { Menu } from '../../ui/Menu.tsx'
import { DetailPane } from '../../ui/Pane.tsx'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { QuietButton } from '../../ui/buttons.tsx'
import { DocumentMenu } from '../DocumentMenu.tsx'
import { ExportMenu } from '../ExportMenu.tsx'
import { isRead, templatesQuery, titleOfDocument } from '../actions.ts'
import { documentsQuery, openDialog } from '../store.ts'
import styles from './Editor.module.css'
import { FieldTable } from './FieldTable.tsx'
import { PageView } from './PageView.tsx'
import { TablePane } from './TablePane.tsx'
import { Warnings } from './Warnings.tsx'
import { normalizedIn } from './content.ts'
import { openDraft, redo, undo, type Draft } from './drafts.ts'

export function Editor({ document }: { document: DocumentSummary }) {
  const { id, revision } = document
  const { data: draft, error } = useQuery({
    queryKey: ['form-draft', id, revision],
    queryFn: () => openDraft({ id, revision }),
    structuralSharing: false,
  })
  useUndoKeys(draft)
  useTemplateOf(document, draft)
  return (
    <DetailPane title={titleOfDocument(document)} actions={<Actions document={document} draft={draft} />}>
      {error && (
        <Box p="5">
          <ProblemNote title="This form cannot be opened" problem={error} />
        </Box>
      )}
      {draft && (
        <>
          <Warnings document={document} draft={draft} />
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
  const normalized = useMemo(() => normalizedIn({ rows, tables }, draft.getState().habits), [rows, tables, draft])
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

function useTemplateOf({ template }: DocumentSummary, draft?: Draft): void {
  const name = useQuery(templatesQuery).data?.items.find((saved) => saved.name === template)?.name
  const { data: columns } = useQuery({
    queryKey: ['formTemplates.names', name],
    queryFn: () => call('formTemplates.columns', { name: name ?? '' }),
    enabled: name !== undefined,
    gcTime: 0,
  })
  useEffect(() => {
    draft?.setState({ template: name && columns ? { name, names: columns.map((column) => column.name) } : undefined })
  }, [draft, name, columns])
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
  const documents = useQuery(documentsQuery).data ?? []
  const read = documents.filter(isRead)
  const templates = useQuery(templatesQuery).data?.items ?? []
  const all = read.length > 1 ? [{ title: `All ${read.length} forms`, documents }] : []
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
        {template && templates.some(({ name }) => name === template) && (
          <DropdownMenu.Item onSelect={() => openDialog({ kind: 'columns', template })}>
            Columns and rules…
          </DropdownMenu.Item>
        )}
        <DropdownMenu.Item
          disabled={fieldCount === 0 || Boolean(document.asked)}
          onSelect={() => openDialog({ kind: 'save-template', id })}
        >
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
      <ExportMenu scopes={[{ title: 'This form', documents: [document] }, ...all]} schemaOf={id} />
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
