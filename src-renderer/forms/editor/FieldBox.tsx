import { memo, useState, type KeyboardEvent, type PointerEvent } from 'react'
import { boxOf, flatSize, rectOf, type Rect } from '../../../src-main/documents/common/flat-page.ts'
import { isDoubtful, type FormPage } from '../../../src-main/contract/forms.ts'
import type { Row } from './content.ts'
import { select, type Draft } from './drafts.ts'
import { followDrag, moved, resized } from './drag.ts'
import { readBox, removeItem, setBox, titleOf } from './edits.ts'
import styles from './PageView.module.css'
import { useFocusRequest, useInView } from './selection.ts'

const HANDLES = ['n', 'e', 's', 'w', 'nw', 'ne', 'se', 'sw']
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}
const STEP = { small: 4, large: 40 }

export function placed({ x, y, width, height }: Rect, page: { width: number; height: number }) {
  const percent = (length: number, whole: number) => `${(100 * length) / whole}%`
  return {
    left: percent(x, page.width),
    top: percent(y, page.height),
    width: percent(width, page.width),
    height: percent(height, page.height),
  }
}

interface FieldBoxProps {
  draft: Draft
  row: Row
  page: FormPage
  isSelected: boolean
}

export const FieldBox = memo(function FieldBox({ draft, row, page, isSelected }: FieldBoxProps) {
  const button = useFocusRequest<HTMLButtonElement>(draft, row.key, 'box')
  const [dragged, setDragged] = useState<Rect>()
  const size = flatSize(page)
  const rect = rectOf(row.box, page)

  useInView(button, isSelected, row.box)

  function press(event: PointerEvent) {
    const { edges } = (event.target as HTMLElement).dataset
    const after = (dx: number, dy: number) => (edges ? resized(rect, edges, dx, dy, size) : moved(rect, dx, dy, size))
    select(draft, row.key)
    followDrag(event, size.width, {
      onMove: (dx, dy) => setDragged(after(dx, dy)),
      onDrop(dx, dy) {
        setBox(draft, row, boxOf(after(dx, dy), page))
        void readBox(draft, row.key)
      },
      onEnd: () => setDragged(undefined),
    })
  }

  function onKeyDown(event: KeyboardEvent) {
    const arrow = ARROWS[event.key]
    if (arrow) {
      const step = event.altKey ? STEP.large : STEP.small
      const [dx, dy] = [arrow[0] * step, arrow[1] * step]
      setBox(
        draft,
        row,
        boxOf(event.shiftKey ? resized(rect, 'se', dx, dy, size) : moved(rect, dx, dy, size), page),
        'box',
      )
    } else if (event.key === 'Delete' || event.key === 'Backspace') {
      removeItem(draft, row, 'box')
    } else if (event.key === 'Enter') {
      select(draft, row.key, 'value')
      void readBox(draft, row.key)
    } else return
    event.preventDefault()
  }

  return (
    <button
      ref={button}
      className={styles.box}
      style={placed(dragged ?? rect, size)}
      aria-label={`Box of ${titleOf(row.name)}`}
      title={titleOf(row.name)}
      aria-current={isSelected}
      data-selected={isSelected || undefined}
      data-doubtful={isDoubtful(row) || undefined}
      tabIndex={isSelected ? 0 : -1}
      onPointerDown={press}
      onClick={() => select(draft, row.key)}
      onDoubleClick={() => select(draft, row.key, 'value')}
      onKeyDown={onKeyDown}
    >
      {isSelected && HANDLES.map((edges) => <span key={edges} data-edges={edges} />)}
    </button>
  )
})
