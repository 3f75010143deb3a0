import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual'
import { CircleCheck, Redo2, ScanText, Search, Undo2 } from 'lucide-react'
import { useEffect, useEffectEvent, useMemo, useRef, useState, type KeyboardEvent } from 'react'
import { useStore } from 'zustand'
import { useShallow } from 'zustand/react/shallow'
import { isDoubtful } from '../../../src-main/contract/forms.ts'
import { useMenuCommand } from '../../app/menu.ts'
import { ToolButton } from '../../ui/buttons.tsx'
import { EmptyState } from '../../ui/EmptyState.tsx'
import { formatCount } from '../../ui/format.ts'
import { Picker } from '../../ui/Picker.tsx'
import { SearchField } from '../../ui/SearchField.tsx'
import { inOrder, redo, select, sortRows, undo, type Draft, type FocusTarget, type Row } from './drafts.ts'
import editor from './Editor.module.css'
import { confirmValue, titleOf } from './edits.ts'
import { FieldRow, ROW_HEIGHT } from './FieldRow.tsx'
import styles from './FieldTable.module.css'

const mentions = ({ name, label, value }: Row, text: string) =>
  [titleOf(name), label, typeof value === 'string' ? value : ''].some((part) =>
    part.toLowerCase().includes(text.toLowerCase()),
  )

export function FieldTable({ draft }: { draft: Draft }) {
  const { rows, order, selected, sorting, past, future } = useStore(
    draft,
    useShallow(({ rows, order, selected, sorting, past, future }) => ({
      rows,
      order,
      selected,
      sorting,
      past,
      future,
    })),
  )
  // What a search leaves out is settled as it is typed, so that a row stays while its value is corrected.
  const [search, setSearch] = useState({ text: '', hidden: new Set<number>() })
  const shown = useMemo(
    () => inOrder(rows, order).filter(({ key }) => key === selected || !search.hidden.has(key)),
    [rows, order, search, selected],
  )
  const searchBox = useRef<HTMLInputElement>(null)
  useMenuCommand('find', () => searchBox.current?.select())
  function find(text: string) {
    const hidden = new Set(rows.filter((row) => !mentions(row, text)).map(({ key }) => key))
    setSearch({ text, hidden })
    if (selected === undefined || hidden.has(selected))
      select(draft, inOrder(rows, order).find(({ key }) => !hidden.has(key))?.key)
  }
  const doubtful = rows.filter(isDoubtful).length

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
        <ToolButton label="Undo" disabled={past.length === 0} onClick={() => undo(draft)}>
          <Undo2 />
        </ToolButton>
        <ToolButton label="Redo" disabled={future.length === 0} onClick={() => redo(draft)}>
          <Redo2 />
        </ToolButton>
      </div>
      {shown.length > 0 ? (
        <Rows draft={draft} rows={shown} selected={selected} />
      ) : rows.length > 0 ? (
        <EmptyState icon={<Search />} title="No field matches" advice="Search for part of a name or a value." />
      ) : (
        <EmptyState
          icon={<ScanText />}
          title="No fields were found"
          advice="Drag on the page around each thing that you want read."
        />
      )}
      <p className={styles.summary}>
        <span role="status">
          {rows.length > 0 && doubtful === 0 && <CircleCheck color="var(--green-11)" />}
          {formatCount(rows.length, 'field')} · {doubtful > 0 ? `${doubtful} to check` : 'nothing to check'}
        </span>
        {doubtful > 0 && <span>Enter accepts a value</span>}
      </p>
    </section>
  )
}

function Rows({ draft, rows, selected }: { draft: Draft; rows: Row[]; selected?: number }) {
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
    const screenful = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT)
    const move = { ArrowUp: -1, ArrowDown: 1, Enter: 1, PageUp: -screenful, PageDown: screenful }[event.key]
    if (move === undefined) return
    event.preventDefault()
    if (event.key === 'Enter' && column === 'name') return select(draft, row.key, 'value')
    if (event.key === 'Enter' && (isDoubtful(row) || row.read_by === 'model')) confirmValue(draft, row)
    select(draft, rows[Math.max(0, Math.min(rows.length - 1, active + move))]?.key, column)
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
          return (
            row && (
              <FieldRow
                key={row.key}
                draft={draft}
                row={row}
                index={index}
                isSelected={index === selectedIndex}
                isTabStop={index === active}
              />
            )
          )
        })}
      </div>
    </div>
  )
}
