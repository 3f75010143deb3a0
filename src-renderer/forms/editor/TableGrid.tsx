import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual'
import { memo, useEffect, useMemo, useRef, useState, type KeyboardEvent } from 'react'
import { isDoubtful } from '../../../src-main/contract/forms.ts'
import { onOneLine, withLineBreaks, type Column, type Grid, type GridCell } from './content.ts'
import { Crop } from './Crop.tsx'
import { select, type Draft } from './drafts.ts'
import { addRow, cellName, confirmCell, removeRow, setCell, setHeading } from './table-edits.ts'
import styles from './TablePane.module.css'
import { useFocusRequest } from './selection.ts'

const HEIGHT = { plain: 30, withCrop: 64 }
const WIDTH = { least: 96, most: 360, ofCharacter: 7, padding: 28 }
const HEADINGS = -1

/** The row of the headings is -1. */
export function positionIn({ columns, rows }: Grid, key?: number): { row: number; column: number } | undefined {
  for (const [index, parts] of [columns, ...rows].entries()) {
    const column = parts.findIndex((part) => part.key === key)
    if (column >= 0) return { row: index + HEADINGS, column }
  }
  return undefined
}

function widthsOf({ columns, rows }: Grid): number[] {
  return columns.map(({ heading }, column) => {
    const longest = rows.reduce((most, row) => Math.max(most, row[column]?.value.length ?? 0), heading.length)
    return Math.max(WIDTH.least, Math.min(WIDTH.most, WIDTH.padding + longest * WIDTH.ofCharacter))
  })
}

/** Tab goes through one row, and the arrow keys anywhere. */
export function TableGrid({ draft, table, selected }: { draft: Draft; table: Grid; selected?: number }) {
  const { columns, rows } = table
  // Both are settled when the grid opens, so that nothing moves while it is corrected.
  const [widths] = useState(() => widthsOf(table))
  const [cropped] = useState(
    () =>
      new Set(
        rows
          .flat()
          .filter(isDoubtful)
          .map(({ key }) => key),
      ),
  )
  const position = positionIn(table, selected)
  const active = position?.row ?? 0
  const scroller = useRef<HTMLDivElement>(null)
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (row) => (rows[row]?.some(({ key }) => cropped.has(key)) ? HEIGHT.withCrop : HEIGHT.plain),
    // A new function makes it take the heights afresh.
    getItemKey: useMemo(() => (row: number) => rows[row]?.[0]?.key ?? row, [rows]),
    overscan: 5,
    paddingStart: HEIGHT.plain,
    scrollPaddingStart: HEIGHT.plain,
    // The selected row may hold the focus, so it is drawn even when it is scrolled away.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), Math.max(0, active)])].sort((a, b) => a - b),
  })
  useEffect(() => {
    scroller.current?.querySelector('[aria-selected=true]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }, [selected])

  function onKeyDown(event: KeyboardEvent) {
    if (!position || event.nativeEvent.isComposing) return
    const { row, column } = position
    const cell = rows[row]?.[column]
    const isCommand = event.ctrlKey || event.metaKey
    const move = moveFor(event)
    if (cell && isCommand && event.key === 'Enter') addRow(draft, table, row)
    else if (cell && isCommand && event.shiftKey && event.key === 'Backspace') removeRow(draft, table, row, column)
    else if (move) {
      const isAccepted = event.key === 'Enter' && cell !== undefined
      if (isAccepted && isDoubtful(cell)) confirmCell(draft, cell)
      const cells = rows.flat()
      const toCheck = isAccepted ? cells.slice(cells.indexOf(cell) + 1).find(isDoubtful) : undefined
      const nextRow = Math.max(HEADINGS, Math.min(rows.length - 1, row + move.down))
      const next = toCheck ?? (rows[nextRow] ?? columns)[column + move.across]
      if (next) select(draft, next.key, 'value')
    } else return
    event.preventDefault()
  }

  const gridTemplateColumns = widths.map((width) => `minmax(${width}px, ${width}fr)`).join(' ')
  const minWidth = widths.reduce((sum, width) => sum + width, 0)
  return (
    <div ref={scroller} className={styles.scroller} onKeyDown={onKeyDown}>
      <div
        role="grid"
        aria-label="Table"
        aria-rowcount={rows.length + 1}
        style={{ position: 'relative', minWidth, height: virtual.getTotalSize() }}
      >
        <div role="row" aria-rowindex={1} className={styles.head} style={{ gridTemplateColumns, height: HEIGHT.plain }}>
          {columns.map((column, index) => (
            <Heading
              key={column.key}
              draft={draft}
              table={table}
              column={column}
              name={`Heading ${index + 1}`}
              isSelected={column.key === selected}
              isTabStop={active === HEADINGS}
            />
          ))}
        </div>
        {virtual.getVirtualItems().map(({ index: row, key, start: top, size: height }) => (
          <div
            key={key}
            role="row"
            aria-rowindex={row + 2}
            className={styles.row}
            style={{ gridTemplateColumns, top, height }}
          >
            {rows[row]?.map((cell, column) => (
              <CellInput
                key={cell.key}
                draft={draft}
                cell={cell}
                name={cellName(table, row, column)}
                showsCrop={cropped.has(cell.key)}
                isSelected={cell.key === selected}
                isTabStop={row === active}
              />
            ))}
          </div>
        ))}
      </div>
    </div>
  )
}

/** Left and Right move in the text until the caret is at its end. */
function moveFor({
  key,
  target,
  shiftKey,
  currentTarget,
}: KeyboardEvent): { down: number; across: number } | undefined {
  const { selectionStart, selectionEnd, value } = target as HTMLInputElement
  if (key === 'ArrowLeft') return !shiftKey && selectionEnd === 0 ? { down: 0, across: -1 } : undefined
  if (key === 'ArrowRight') return !shiftKey && selectionStart === value.length ? { down: 0, across: 1 } : undefined
  const screenful = Math.floor(currentTarget.clientHeight / HEIGHT.plain)
  const down = { ArrowUp: -1, ArrowDown: 1, Enter: 1, PageUp: -screenful, PageDown: screenful }[key]
  return down === undefined ? undefined : { down, across: 0 }
}

interface PartProps {
  draft: Draft
  name: string
  isSelected: boolean
  isTabStop: boolean
}

function Heading({ draft, table, column, name, isSelected, isTabStop }: PartProps & { table: Grid; column: Column }) {
  const input = useFocusRequest<HTMLInputElement>(draft, column.key, 'value')
  return (
    <div role="columnheader" aria-selected={isSelected}>
      <input
        ref={input}
        aria-label={name}
        placeholder="No heading"
        tabIndex={isTabStop ? 0 : -1}
        value={onOneLine(column.heading)}
        onFocus={() => draft.getState().selected !== column.key && select(draft, column.key)}
        onChange={(event) => setHeading(draft, table, column.key, withLineBreaks(event.target.value))}
      />
    </div>
  )
}

const CellInput = memo(function CellInput(props: PartProps & { cell: GridCell; showsCrop: boolean }) {
  const { draft, cell, name, showsCrop, isSelected, isTabStop } = props
  const { id, pages } = draft.getState()
  const input = useFocusRequest<HTMLInputElement>(draft, cell.key, 'value')
  return (
    <div
      role="gridcell"
      aria-selected={isSelected}
      data-doubtful={isDoubtful(cell) || undefined}
      onClick={({ target }) => target !== input.current && select(draft, cell.key, 'value')}
    >
      {showsCrop && <Crop id={id} of={cell} page={pages[cell.page - 1]} />}
      <input
        ref={input}
        aria-label={name}
        aria-description={isDoubtful(cell) ? 'doubtful' : undefined}
        title={cell.value}
        tabIndex={isTabStop ? 0 : -1}
        value={onOneLine(cell.value)}
        onFocus={() => draft.getState().selected !== cell.key && select(draft, cell.key)}
        onChange={(event) => setCell(draft, cell, withLineBreaks(event.target.value))}
      />
    </div>
  )
})
