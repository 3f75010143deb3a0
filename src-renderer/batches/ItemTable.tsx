import { useRef } from 'react'
import { useVirtualizer } from '@tanstack/react-virtual'
import { formatCost } from '../../src-main/common/words.ts'
import type { Batch, BatchItem } from '../../src-main/contract/batches.ts'
import { StatusIcon, statusLabel } from '../runs/RunStatus.tsx'
import { selectBatch } from '../runs/store.ts'
import { formatDuration } from '../ui/format.ts'
import styles from './Batches.module.css'

const ROW_HEIGHT = 34

/** So that coming back from an item's run finds the table as it was left. */
const scrolled = new Map<string, number>()

export function ItemTable({ batch: { id, items } }: { batch: Batch }) {
  const scroller = useRef<HTMLDivElement>(null)
  const virtual = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    initialOffset: scrolled.get(id),
    overscan: 8,
  })
  return (
    <div
      ref={scroller}
      className={styles.table}
      role="table"
      aria-label="Items"
      aria-rowcount={items.length + 1}
      tabIndex={0}
      onScroll={({ currentTarget }) => scrolled.set(id, currentTarget.scrollTop)}
    >
      <div className={styles.head} role="row" aria-rowindex={1}>
        {['Item', 'Status', 'Time', 'Cost', 'Result'].map((title) => (
          <span key={title} role="columnheader">
            {title}
          </span>
        ))}
      </div>
      <div className={styles.rows} role="rowgroup" style={{ height: items.length * ROW_HEIGHT }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const item = items[index] as BatchItem
          return (
            <div
              key={index}
              className={styles.row}
              style={{ top: start, height: ROW_HEIGHT }}
              role="row"
              aria-rowindex={index + 2}
              onClick={() => item.runId && selectBatch(id, item.runId)}
            >
              <Cells item={item} />
            </div>
          )
        })}
      </div>
    </div>
  )
}

function Cells({ item: { name, status, asking, runId, spent, result, error } }: { item: BatchItem }) {
  const look = { status: status === 'waiting' ? 'queued' : status, waiting: asking } as const
  return (
    <>
      <span role="cell" title={name}>
        {/* The row takes its click. */}
        {runId ? <button>{name}</button> : name}
      </span>
      <span role="cell" className={styles.status}>
        <span aria-hidden>
          <StatusIcon {...look} />
        </span>
        {statusLabel(look)}
      </span>
      <span role="cell">{runId && formatDuration(spent.milliseconds)}</span>
      <span role="cell">{spent.cost !== undefined && formatCost(spent)}</span>
      <span role="cell" title={error ?? result} data-failed={error !== undefined}>
        {error ?? result}
      </span>
    </>
  )
}
