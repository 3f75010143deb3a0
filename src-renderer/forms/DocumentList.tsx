import { DropdownMenu, Progress, Spinner } from '@radix-ui/themes'
import { CircleAlert, CircleCheck, CirclePause, Clock, FileSearch, Plus, Table2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { isAllClear, tallyWords } from '../../src-main/contract/form-checks.ts'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { showSettings } from '../settings/store.ts'
import { QuietButton, ToolButton } from '../ui/buttons.tsx'
import { baseName, formatCount } from '../ui/format.ts'
import { MoreMenu } from '../ui/Menu.tsx'
import pane from '../ui/Pane.module.css'
import { PickList } from '../ui/PickList.tsx'
import { idsOf, isQueued, isRead, retry, stopReading, useTemplates } from './actions.ts'
import { openDialog } from './dialogs/store.ts'
import styles from './DocumentList.module.css'
import { addFiles, addFolder, addSamples, showDocument, useView } from './store.ts'
import { TemplateSelect } from './TemplateSelect.tsx'

export function DocumentList({ documents, selected }: { documents: DocumentSummary[]; selected?: DocumentSummary }) {
  const failed = documents.filter(({ status }) => status === 'failed')
  return (
    <section className={styles.list} aria-label="Forms">
      <header className={pane.bar}>
        <h1>Forms</h1>
        <MoreMenu variant="ghost" aria-label="More for all forms" title="More" size="2" align="start">
          <DropdownMenu.Item onSelect={addFolder}>Add a folder…</DropdownMenu.Item>
          <DropdownMenu.Item onSelect={addSamples}>Add the samples</DropdownMenu.Item>
          <DropdownMenu.Item disabled={failed.length === 0} onSelect={() => retry(failed)}>
            Try the failed ones again
          </DropdownMenu.Item>
          <DropdownMenu.Separator />
          <DropdownMenu.Item onSelect={() => openDialog({ kind: 'templates' })}>Templates…</DropdownMenu.Item>
          <DropdownMenu.Item onSelect={() => showSettings('Languages')}>Languages…</DropdownMenu.Item>
          <DropdownMenu.Separator />
          <DropdownMenu.Item color="red" onSelect={() => openDialog({ kind: 'remove', ids: idsOf(documents) })}>
            Remove all…
          </DropdownMenu.Item>
        </MoreMenu>
        <ToolButton label="Add files" onClick={addFiles} size="2">
          <Plus />
        </ToolButton>
      </header>
      <button
        className={styles.tableRow}
        aria-current={!selected}
        onClick={() => useView.setState({ showsTable: true })}
      >
        <Table2 />
        <span className={styles.name}>Table of results</span>
        <span className={styles.detail}>{documents.filter(isRead).length}</span>
      </button>
      <PickList
        label="Files"
        className={styles.files}
        items={documents}
        rowHeight={52}
        selectedIndex={selected ? documents.indexOf(selected) : -1}
        onSelect={({ id }) => showDocument(id)}
      >
        {(document) => <DocumentRow document={document} />}
      </PickList>
      <BatchProgress documents={documents} />
      <TemplateForNew />
    </section>
  )
}

function DocumentRow({ document }: { document: DocumentSummary }) {
  const [icon, detail] = describe(document)
  return (
    <div className={styles.file} title={document.path}>
      {icon}
      <span className={styles.name}>{document.status === 'damaged' ? 'A stored form' : baseName(document.path)}</span>
      <span className={styles.detail} title={detail}>
        {detail}
      </span>
    </div>
  )
}

function describe(document: DocumentSummary): [icon: ReactNode, detail: string] {
  const { status, pages, problem, leftOverCount } = document
  const alert = <CircleAlert color="var(--red-11)" />
  const look = <FileSearch color="var(--amber-11)" />
  if (status === 'waiting') return [<Clock />, 'Waiting']
  if (status === 'stopped') return [<CirclePause />, 'Stopped']
  if (status === 'failed') return [alert, 'Could not be read']
  if (status === 'damaged') return [alert, 'Cannot be opened']
  if (status === 'reading')
    return [<Spinner />, pages && pages.total > 1 ? `Read ${pages.done} of ${pages.total} pages` : 'Reading…']
  if (problem) return [look, problem.code === 'not-the-template' ? 'Does not fit the template' : 'Needs a look']
  if (leftOverCount > 0) return [look, `${formatCount(leftOverCount, 'correction')} set aside`]
  const { found, checks } = tallyWords(document)
  if (isAllClear(document)) return [<CircleCheck color="var(--green-11)" />, found]
  // The row is narrow, and what is to check matters most.
  const brief = document.fieldCount > 0 ? formatCount(document.fieldCount, 'field') : found
  return [look, checks ? `${brief} · ${checks}` : found]
}

function BatchProgress({ documents }: { documents: DocumentSummary[] }) {
  const queued = documents.filter(isQueued)
  const stopped = documents.filter(({ status }) => status === 'stopped')
  const isGoing = queued.length > 0
  const unfinished = isGoing ? queued : stopped
  if (unfinished.length === 0) return null
  const batches = new Set(unfinished.map(({ addedAt }) => addedAt))
  const total = documents.filter(({ addedAt }) => batches.has(addedAt)).length
  const done = total - unfinished.length
  const partly = queued.reduce((sum, { pages }) => sum + (pages ? pages.done / pages.total : 0), 0)
  return (
    <div className={styles.footer} role="group" aria-label="Progress">
      <div className={styles.progress}>
        <span role="status">
          {isGoing ? 'Reading' : 'Stopped'} <span className={styles.detail}>{`${done} of ${total} done`}</span>
        </span>
        {/* One button for both, so that it keeps the focus. */}
        <QuietButton size="1" onClick={isGoing ? stopReading : () => retry(stopped)}>
          {isGoing ? 'Stop' : 'Carry on'}
        </QuietButton>
      </div>
      <Progress size="1" aria-label="Files done" value={Math.min(100, Math.floor((100 * (done + partly)) / total))} />
    </div>
  )
}

function TemplateForNew() {
  const hasTemplates = useTemplates((state) => Boolean(state.value?.items.length))
  const chosen = useView((view) => view.templateForNew)
  const label = 'Read new files with'
  if (!hasTemplates) return null
  return (
    <label className={styles.footer}>
      <span className={styles.detail}>{label}</span>
      <TemplateSelect
        label={label}
        size="1"
        value={chosen}
        onChange={(templateForNew) => useView.setState({ templateForNew })}
      />
    </label>
  )
}
