import { useVirtualizer } from '@tanstack/react-virtual'
import { useEffect, useEffectEvent, useId, useRef, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react'
import styles from './PickList.module.css'

const NEAR_END_ROWS = 20

interface PickListProps<Item> {
  label: string
  items: Item[]
  rowHeight: number
  /** -1 for none. */
  selectedIndex: number
  onSelect: (item: Item) => void
  onNearEnd?: () => void
  /** Lets Shift and Ctrl pick several, and Delete remove them. `picked` is empty while only one is selected. */
  several?: { picked: Item[]; onPick: (items: Item[]) => void; onDelete: () => void }
  /** Makes it a tree, of which `items` are the rows that can be seen. A click, Left and Right open and close one. */
  tree?: { placeOf: (item: Item) => { depth: number; isOpen?: boolean }; onToggle: (item: Item) => void }
  className?: string
  children: (item: Item) => ReactNode
}

/** A list of any length. It draws only the rows in view, takes one Tab stop, and is walked with the arrow keys. */
export function PickList<Item>(props: PickListProps<Item>) {
  const { label, items, rowHeight, selectedIndex, onSelect, onNearEnd, several, tree, className = '', children } = props
  const id = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const virtual = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  })
  const rows = virtual.getVirtualItems()

  const isNearEnd = rows.some(({ index }) => index >= items.length - NEAR_END_ROWS)
  const tellNearEnd = useEffectEvent(() => onNearEnd?.())
  useEffect(() => {
    if (isNearEnd) tellNearEnd()
  }, [isNearEnd, items])

  const picked = new Set(several?.picked)
  const anchor = useRef(selectedIndex)
  function choose(index: number, { shiftKey, ctrlKey, metaKey }: KeyboardEvent | MouseEvent, isClick: boolean) {
    const [item, selected] = [items[index], items[selectedIndex]]
    if (!item) return
    if (picked.size === 0) anchor.current = selectedIndex < 0 ? index : selectedIndex
    if (shiftKey) several?.onPick(items.slice(Math.min(anchor.current, index), Math.max(anchor.current, index) + 1))
    else if (isClick && (ctrlKey || metaKey)) {
      const before = picked.size > 0 || !selected ? [...picked] : [selected]
      several?.onPick(before.includes(item) ? before.filter((other) => other !== item) : [...before, item])
    } else several?.onPick([])
    onSelect(item)
  }

  function onKeyDown(event: KeyboardEvent) {
    if (several && event.key === 'Delete') return several.onDelete()
    if (several && event.key === 'a' && (event.ctrlKey || event.metaKey)) {
      event.preventDefault()
      return several.onPick(items)
    }
    const selected = items[selectedIndex]
    const isOpen = selected && tree?.placeOf(selected).isOpen
    if (selected && isOpen !== undefined && event.key === (isOpen ? 'ArrowLeft' : 'ArrowRight'))
      tree?.onToggle(selected)
    const page = Math.floor(event.currentTarget.clientHeight / rowHeight)
    const move = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key]
    if (move === undefined) return
    event.preventDefault()
    const index = Math.max(0, Math.min(items.length - 1, selectedIndex + move))
    choose(index, event, false)
    virtual.scrollToIndex(index)
  }

  return (
    <div
      ref={scroller}
      className={`${styles.list} ${className}`}
      role={tree ? 'tree' : 'listbox'}
      aria-label={label}
      aria-multiselectable={several && true}
      aria-activedescendant={rows.some(({ index }) => index === selectedIndex) ? `${id}-${selectedIndex}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div className={styles.rows} style={{ height: items.length * rowHeight }}>
        {rows.map(({ index, start }) => {
          const item = items[index] as Item
          const place = tree?.placeOf(item)
          return (
            <div
              key={index}
              id={`${id}-${index}`}
              className={styles.row}
              style={{ top: start, height: rowHeight - 2 }}
              role={tree ? 'treeitem' : 'option'}
              aria-level={place && place.depth + 1}
              aria-expanded={place?.isOpen}
              aria-selected={picked.size > 0 ? picked.has(item) : index === selectedIndex}
              aria-posinset={tree ? undefined : index + 1}
              aria-setsize={tree ? undefined : onNearEnd ? -1 : items.length}
              onClick={(event) => {
                choose(index, event, true)
                if (place?.isOpen !== undefined) tree?.onToggle(item)
              }}
            >
              {children(item)}
            </div>
          )
        })}
      </div>
    </div>
  )
}
