import { Check, Minus } from 'lucide-react'
import { useEffect, useEffectEvent, useId, useLayoutEffect, useMemo, useRef, useState, type KeyboardEvent } from 'react'
import { useVirtualizer } from '@tanstack/react-virtual'
import { isDoubtful, type Field } from '../../../src-main/contract/forms.ts'
import type { TableSheet } from '../../../src-main/forms/common/form-table.ts'
import { openDraft, select } from '../editor/drafts.ts'
import { runOrShowError, showDocument } from '../store.ts'
import styles from './ResultsGrid.module.css'
import { gridOf } from './grid.ts'
import type { ReadForm } from './use-results.ts'

const ROW_HEIGHT = 34
const NEAR_END_ROWS = 20
const MOVES: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-15, 0],
  PageDown: [15, 0],
}

/** Going to check a value and coming back keeps the place. */
const lastScroll = { left: 0, top: 0 }

interface ResultsGridProps {
  /** The first of `total`. */
  forms: ReadForm[]
  total: number
  sheet?: TableSheet
  onNearEnd: () => void
}

/** It draws only the cells in view, takes one Tab stop, and is walked with the arrow keys. */
export function ResultsGrid({ forms, total, sheet, onNearEnd }: ResultsGridProps) {
  const { columns, rows, widths, advice, placeOf } = useMemo(() => gridOf(forms, total, sheet), [forms, total, sheet])
  const [[activeRow, activeColumn], setActive] = useState([0, 0])
  const id = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const getScrollElement = () => scroller.current
  const down = useVirtualizer({
    count: rows.length,
    getScrollElement,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
  })
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement,
    estimateSize: (column) => widths[column] ?? 0,
    // A new function makes it take the new widths.
    getItemKey: useMemo(() => (column: number) => `${column} ${widths[column]}`, [widths]),
    overscan: 8,
    scrollPaddingStart: widths[0],
  })
  useLayoutEffect(() => scroller.current?.scrollTo(lastScroll), [])
  // The first column names the file, and stays in view.
  const shownColumns = [{ index: 0, start: 0 }, ...across.getVirtualItems().filter(({ index }) => index > 0)]
  const shownRows = down.getVirtualItems()
  const isNearEnd = (shownRows.at(-1)?.index ?? 0) >= rows.length - NEAR_END_ROWS
  const tellNearEnd = useEffectEvent(onNearEnd)
  useEffect(() => {
    if (isNearEnd) tellNearEnd()
  }, [isNearEnd, forms])
  const isActiveDrawn =
    shownRows.some(({ index }) => index === activeRow) && shownColumns.some(({ index }) => index === activeColumn)

  function open(row: number, column: number) {
    const { form, field, cell } = placeOf(row, column)
    if (!form) return
    Object.assign(lastScroll, { left: scroller.current?.scrollLeft, top: scroller.current?.scrollTop })
    runOrShowError('This form cannot be opened', async () => {
      const draft = await openDraft(form)
      if (field) select(draft, draft.getState().rows.find(({ name }) => name === field.name)?.key, 'value')
      if (cell) select(draft, draft.getState().tables[cell.table]?.rows[cell.row]?.[cell.column]?.key, 'value')
      showDocument(form.id)
    })
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter') return open(activeRow, activeColumn)
    const move = MOVES[event.key]
    if (!move) return
    event.preventDefault()
    const row = Math.max(0, Math.min(rows.length - 1, activeRow + move[0]))
    const column = Math.max(0, Math.min(columns.length - 1, activeColumn + move[1]))
    setActive([row, column])
    down.scrollToIndex(row)
    across.scrollToIndex(column)
  }

  return (
    <>
      <div
        ref={scroller}
        className={styles.grid}
        role="grid"
        aria-label="Results"
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        aria-activedescendant={isActiveDrawn ? id : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div className={styles.sheet} style={{ width: across.getTotalSize(), height: down.getTotalSize() }}>
          <div role="row" aria-rowindex={1} className={styles.head} style={{ height: ROW_HEIGHT }}>
            {shownColumns.map(({ index, start }) => (
              <div
                key={index}
                role="columnheader"
                aria-colindex={index + 1}
                title={columns[index]}
                style={{ left: start, width: widths[index] }}
              >
                {columns[index]}
              </div>
            ))}
          </div>
          {shownRows.map(({ index: row, start: top }) => (
            <div
              key={row}
              role="row"
              aria-rowindex={row + 2}
              className={styles.row}
              style={{ top, height: ROW_HEIGHT }}
            >
              {shownColumns.map(({ index: column, start: left }) => {
                const { field, cell, isValue } = placeOf(row, column)
                const mark = isValue ? markOf(field ?? cell) : undefined
                const value = rows[row]?.[column]
                return (
                  <div
                    key={column}
                    id={row === activeRow && column === activeColumn ? id : undefined}
                    role="gridcell"
                    aria-colindex={column + 1}
                    data-mark={mark}
                    aria-description={mark}
                    title={typeof value === 'string' ? value : undefined}
                    style={{ left, width: widths[column] }}
                    onClick={() => open(row, column)}
                  >
                    {typeof value === 'boolean' ? <Tick isTicked={value} /> : value}
                  </div>
                )
              })}
            </div>
          ))}
        </div>
      </div>
      <div className={styles.legend}>
        <span className={styles.advice}>{advice}</span>
        <span data-mark="doubtful">Doubtful</span>
        <span data-mark="read by a model">Read by a model</span>
      </div>
    </>
  )
}

function markOf(field?: Pick<Field, 'confidence' | 'read_by' | 'fault'>) {
  if (field?.read_by === 'model' && !field.fault) return 'read by a model'
  return field && isDoubtful(field) ? 'doubtful' : undefined
}

function Tick({ isTicked }: { isTicked: boolean }) {
  return isTicked ? (
    <Check role="img" aria-label="Ticked" />
  ) : (
    <Minus role="img" aria-label="Not ticked" color="var(--gray-8)" />
  )
}
