import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual'
import { CircleCheck, Redo2, ScanText, Search, Undo2 } from 'lucide-react'
import { useEffect, useEffectEvent, useMemo, useRef, useState, type KeyboardEvent } from 'react'
import { useStore } from 'zustand'
import { useShallow } from 'zustand/react/shallow'
import { isAllClear, tallyOf, tallyWords } from '../../../src-main/forms/common/form-checks.ts'
import { isDoubtful } from '../../../src-main/contract/forms.ts'
import { useMenuCommand } from '../../app/menu.ts'
import { GhostIconButton } from '../../ui/buttons.tsx'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { Picker } from '../../ui/Picker.tsx'
import { SearchField } from '../../ui/SearchField.tsx'
import { isField, type Item, type NormalizedValues } from './content.ts'
import { inOrder, redo, select, sortRows, undo, type Draft, type FocusTarget } from './drafts.ts'
import editor from './Editor.module.css'
import { confirmValue, removeItem, titleOf } from './edits.ts'
import { FieldRow, ROW_HEIGHT } from './FieldRow.tsx'
import styles from './FieldTable.module.css'
import { WritingRow } from './WritingRow.tsx'

function mentions(item: Item, text: string): boolean {
  const parts = isField(item) ? [titleOf(item.name), item.label, item.value] : [item.text]
  return parts.some((part) => typeof part === 'string' && part.toLowerCase().includes(text.toLowerCase()))
}

interface FieldTableProps {
  draft: Draft
  normalized: NormalizedValues
}

export function FieldTable({ draft, normalized }: FieldTableProps) {
  const { rows, unclaimed, order, selected, sorting, past, future } = useStore(
    draft,
    useShallow(({ rows, unclaimed, order, selected, sorting, past, future }) => ({
      rows,
      unclaimed,
      order,
      selected,
      sorting,
      past,
      future,
    })),
  )
  const hasTables = useStore(draft, ({ tables }) => tables.length > 0)
  const items = useMemo(() => inOrder({ rows, unclaimed, order }), [rows, unclaimed, order])
  // What a search leaves out is settled as it is typed, so that a row stays while its value is corrected.
  const [search, setSearch] = useState({ text: '', hidden: new Set<number>() })
  const shown = useMemo(
    () => items.filter(({ key }) => key === selected || !search.hidden.has(key)),
    [items, search, selected],
  )
  const searchBox = useRef<HTMLInputElement>(null)
  useMenuCommand('find', () => searchBox.current?.select())
  function find(text: string) {
    const hidden = new Set(items.filter((item) => !mentions(item, text)).map(({ key }) => key))
    setSearch({ text, hidden })
    if (!items.some(({ key }) => key === selected && !hidden.has(key)))
      select(draft, items.find(({ key }) => !hidden.has(key))?.key)
  }

  return (
    <section className={styles.fields} aria-label="Fields">
      <div className={editor.toolbar}>
        <SearchField
          ref={searchBox}
          className={styles.search}
          type="search"
          size="1"
          aria-label="Find a field"
          placeholder="Find"
          value={search.text}
          onChange={(event) => find(event.target.value)}
        />
        <Picker
          aria-label="Order"
          size="1"
          variant="ghost"
          color="gray"
          value={sorting}
          options={{ doubtful: 'Doubtful first', page: 'Page order' }}
          onChange={(value) => sortRows(draft, value)}
        />
        <GhostIconButton label="Undo" disabled={past.length === 0} onClick={() => undo(draft)}>
          <Undo2 />
        </GhostIconButton>
        <GhostIconButton label="Redo" disabled={future.length === 0} onClick={() => redo(draft)}>
          <Redo2 />
        </GhostIconButton>
      </div>
      {shown.length > 0 ? (
        <Rows draft={draft} rows={shown} selected={selected} normalized={normalized} />
      ) : items.length > 0 ? (
        <EmptyState icon={<Search />} title="No field matches" advice="Search for part of a name or a value." />
      ) : (
        <EmptyState
          icon={<ScanText />}
          title={hasTables ? 'No fields beside the table' : 'No fields were found'}
          advice="Drag on the page around each thing that you want read."
        />
      )}
      <Summary draft={draft} />
    </section>
  )
}

function Summary({ draft }: { draft: Draft }) {
  const tally = useStore(
    draft,
    useShallow(({ rows, tables, unclaimed, warnings }) => tallyOf({ fields: rows, tables, unclaimed, warnings })),
  )
  const { found, checks } = tallyWords(tally)
  const isClear = isAllClear(tally)
  return (
    <p className={styles.summary}>
      <span role="status">
        {isClear && <CircleCheck color="var(--green-11)" />}
        {[found, isClear ? 'nothing to check' : checks].filter(Boolean).join(' · ')}
      </span>
      {tally.doubtfulCount > 0 && <span>Enter accepts a value</span>}
    </p>
  )
}

function Rows({ draft, rows, selected, normalized }: FieldTableProps & { rows: Item[]; selected?: number }) {
  const scroller = useRef<HTMLDivElement>(null)
  const selectedIndex = rows.findIndex(({ key }) => key === selected)
  const active = Math.max(0, selectedIndex)
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 5,
    // The selected row may hold the focus, so it is drawn even when it is scrolled away.
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), active])].sort((a, b) => a - b),
  })
  const showSelected = useEffectEvent(() => selectedIndex >= 0 && virtual.scrollToIndex(selectedIndex))
  useEffect(() => void showSelected(), [selected, selectedIndex])

  function onKeyDown(event: KeyboardEvent) {
    const column = (event.target as HTMLElement).dataset.column as FocusTarget | undefined
    const row = rows[active]
    if (!column || !row || event.nativeEvent.isComposing) return
    // Enter presses the button that makes a field.
    if (!isField(row) && event.key === 'Enter') return
    if (!isField(row) && event.key === 'Delete') {
      // The focus goes on to a text box, where the key must delete nothing.
      event.preventDefault()
      return removeItem(draft, row, 'value')
    }
    const screenful = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT)
    const move = { ArrowUp: -1, ArrowDown: 1, Enter: 1, PageUp: -screenful, PageDown: screenful }[event.key]
    if (move === undefined) return
    event.preventDefault()
    if (event.key === 'Enter' && column === 'name') return select(draft, row.key, 'value')
    if (event.key === 'Enter' && isField(row) && (isDoubtful(row) || row.read_by === 'model')) confirmValue(draft, row)
    const next = rows[Math.max(0, Math.min(rows.length - 1, active + move))]
    select(draft, next?.key, next && isField(next) ? column : 'value')
  }

  return (
    <div ref={scroller} className={styles.scroller} onKeyDown={onKeyDown}>
      <div
        role="table"
        aria-label="Fields"
        aria-rowcount={rows.length}
        style={{ position: 'relative', height: rows.length * ROW_HEIGHT }}
      >
        {virtual.getVirtualItems().map(({ index }) => {
          const row = rows[index]
          if (!row) return null
          const place = { draft, index, isSelected: index === selectedIndex, isTabStop: index === active }
          return isField(row) ? (
            <FieldRow key={row.key} {...place} row={row} normalized={normalized.get(row.key)} />
          ) : (
            <WritingRow key={row.key} {...place} writing={row} />
          )
        })}
      </div>
    </div>
  )
}
