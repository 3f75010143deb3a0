import { CircleAlert, CircleCheck, CirclePause, Clock, Copy, FileSearch, ListChecks, Plus, Table2 } from 'lucide-react'
import { DropdownMenu, Flex, Progress, Spinner } from '@radix-ui/themes'
import { useMemo, useState, type ReactNode } from 'react'
import type { DocumentSummary } from '../../src-main/contract/ipc/forms.ts'
import { isAllClear, tallyWords } from '../../src-main/forms/common/form-checks.ts'
import { pagesInWords, twinFinder } from '../../src-main/forms/common/kinds.ts'
import { showSettings } from '../settings/store.ts'
import { MoreMenu } from '../ui/Menu.tsx'
import pane from '../ui/Pane.module.css'
import { PickList } from '../ui/PickList.tsx'
import { GhostIconButton, QuietButton } from '../ui/buttons.tsx'
import { formatCount } from '../ui/format.ts'
import styles from './DocumentList.module.css'
import { ExportMenu } from './ExportMenu.tsx'
import { ANY_TEMPLATE, ANY_TEMPLATE_TITLE, ASKED_FIELDS, NO_TEMPLATE, TemplateSelect } from './TemplateSelect.tsx'
import { idsOf, isQueued, isRead, retry, stopReading, titleOfDocument, toCheckIn } from './actions.ts'
import { addFiles, addFolder, addSamples, openDialog, showDocument, useView, useWay } from './store.ts'

interface Names {
  title: string
  twin?: string
}

export function DocumentList({ documents, selected }: { documents: DocumentSummary[]; selected?: DocumentSummary }) {
  const failed = documents.filter(({ status }) => status === 'failed')
  const shownPane = useView((view) => view.pane)
  const names = useMemo(() => namesOf(documents), [documents])
  const [pickedIds, setPickedIds] = useState(new Set<string>())
  const picked = documents.filter(({ id }) => pickedIds.has(id))
  const chosen = picked.length > 0 ? picked : selected ? [selected] : []
  const remove = () => chosen.length > 0 && openDialog({ kind: 'remove', ids: idsOf(chosen) })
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
        <GhostIconButton label="Add files" onClick={addFiles} size="2">
          <Plus />
        </GhostIconButton>
      </header>
      <button
        className={styles.tableRow}
        aria-current={shownPane === 'check'}
        onClick={() => useView.setState({ pane: 'check' })}
      >
        <ListChecks />
        <span className={styles.name}>Check values</span>
        <span className={styles.detail}>
          {documents.filter(isRead).reduce((sum, document) => sum + toCheckIn(document), 0)}
        </span>
      </button>
      <button
        className={styles.tableRow}
        aria-current={shownPane === 'table'}
        onClick={() => useView.setState({ pane: 'table' })}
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
        several={{ picked, onPick: (some) => setPickedIds(new Set(idsOf(some))), onDelete: remove }}
      >
        {(document) => <DocumentRow document={document} {...names.get(document.id)} />}
      </PickList>
      {picked.length > 1 && (
        <div className={styles.footer} role="group" aria-label="Selected forms">
          <span className={styles.detail}>{picked.length} selected</span>
          <Flex gap="2" wrap="wrap">
            <ExportMenu scopes={picked.some(isRead) ? [{ title: 'The selected forms', documents: picked }] : []} />
            <QuietButton size="1" onClick={remove}>
              Remove…
            </QuietButton>
          </Flex>
        </div>
      )}
      <BatchProgress documents={documents} />
      <WayForNew documents={picked.length > 0 ? picked : documents} />
    </section>
  )
}

function DocumentRow({ document, title, twin }: { document: DocumentSummary } & Partial<Names>) {
  const [icon, detail, hint = detail] = describe(document, twin)
  return (
    <div
      className={styles.file}
      title={`${document.path}${document.sourcePages ? `, ${pagesInWords(document.sourcePages)}` : ''}`}
    >
      {icon}
      <span className={styles.name}>{document.status === 'damaged' ? 'A stored form' : title}</span>
      <span className={styles.detail} title={hint}>
        {detail}
      </span>
    </div>
  )
}

function describe(document: DocumentSummary, twin?: string): [icon: ReactNode, detail: string, hint?: string] {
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
  if (twin) return [<Copy color="var(--amber-11)" />, `${found} · a repeat`, `It has the same values as ${twin}.`]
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

function WayForNew({ documents }: { documents: DocumentSummary[] }) {
  const { template, auto, asked } = useWay((state) => state.way)
  const label = 'Read new files with'
  const choose = (value: string) =>
    useWay.setState({ way: value === ANY_TEMPLATE ? { auto: true } : value === NO_TEMPLATE ? {} : { template: value } })
  const others: [string, string][] = [
    [ANY_TEMPLATE, ANY_TEMPLATE_TITLE],
    [NO_TEMPLATE, 'No template'],
  ]
  return (
    <div className={styles.footer}>
      <span className={styles.detail}>{label}</span>
      <TemplateSelect
        label={label}
        size="1"
        value={asked ? ASKED_FIELDS : (template ?? (auto ? ANY_TEMPLATE : NO_TEMPLATE))}
        others={asked ? [[ASKED_FIELDS, asked.join(', ')], ...others] : others}
        onChange={choose}
      />
      <QuietButton size="1" onClick={() => openDialog({ kind: 'ask', ids: idsOf(documents.filter(isRead)) })}>
        Ask for fields…
      </QuietButton>
    </div>
  )
}

/** By id: each document's name, and the name of an earlier one that has the same values. */
function namesOf(documents: DocumentSummary[]): Map<string, Names> {
  const parted = new Set(documents.flatMap(({ path, sourcePages }) => ((sourcePages?.[0] ?? 1) > 1 ? path : [])))
  const twinOf = twinFinder<string>()
  return new Map(
    documents
      .toSorted((a, b) => a.addedAt - b.addedAt)
      .map((document) => {
        const title = titleOfDocument(document, parted.has(document.path))
        return [document.id, { title, twin: twinOf(document.contentKey, title) }]
      }),
  )
}
