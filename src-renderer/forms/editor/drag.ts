import type { PointerEvent as ReactPointerEvent } from 'react'
import { type Rect, type Size } from '../../../src-main/documents/common/flat-page.ts'

/** A click that slips by less than this is not a drag. */
const DRAG_THRESHOLD = 3

interface DragHandlers {
  onMove: (dx: number, dy: number) => void
  onDrop: (dx: number, dy: number) => void
  /** However it ended. */
  onEnd: () => void
}

/** Follows a press on the sheet until it is let go, or Escape cancels it. Distances are in the page's pixels. */
export function followDrag(start: ReactPointerEvent, pageWidth: number, handlers: DragHandlers): void {
  const sheet = start.currentTarget.closest('[data-sheet]')
  if (start.button !== 0 || !sheet) return
  start.stopPropagation()
  const from = sheet.getBoundingClientRect()
  const scale = pageWidth / from.width
  const listening = new AbortController()
  const { signal } = listening
  let isDragging = false

  function distance({ clientX, clientY }: PointerEvent): [number, number] {
    // The sheet may have been scrolled meanwhile.
    const { left, top } = sheet?.getBoundingClientRect() ?? from
    return [(clientX - start.clientX + from.left - left) * scale, (clientY - start.clientY + from.top - top) * scale]
  }
  function end() {
    listening.abort()
    handlers.onEnd()
  }
  function move(event: PointerEvent) {
    isDragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_THRESHOLD
    if (isDragging) handlers.onMove(...distance(event))
  }
  function drop(event: PointerEvent) {
    if (isDragging) handlers.onDrop(...distance(event))
    end()
  }
  window.addEventListener('pointermove', move, { signal })
  window.addEventListener('pointerup', drop, { signal })
  window.addEventListener('pointercancel', end, { signal })
  window.addEventListener('keydown', ({ key }) => key === 'Escape' && end(), { signal })
}

const MIN_BOX_SIZE = 8

const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value))

export function moved(rect: Rect, dx: number, dy: number, page: Size): Rect {
  return {
    ...rect,
    x: clamp(rect.x + dx, 0, page.width - rect.width),
    y: clamp(rect.y + dy, 0, page.height - rect.height),
  }
}

/** `edges` names those that follow the pointer, by compass point: "se" is the bottom right corner. */
export function resized({ x, y, width, height }: Rect, edges: string, dx: number, dy: number, page: Size): Rect {
  const left = edges.includes('w') ? clamp(x + dx, 0, x + width - MIN_BOX_SIZE) : x
  const top = edges.includes('n') ? clamp(y + dy, 0, y + height - MIN_BOX_SIZE) : y
  const right = edges.includes('e') ? clamp(x + width + dx, x + MIN_BOX_SIZE, page.width) : x + width
  const bottom = edges.includes('s') ? clamp(y + height + dy, y + MIN_BOX_SIZE, page.height) : y + height
  return { x: left, y: top, width: right - left, height: bottom - top }
}

export function spanned(x: number, y: number, dx: number, dy: number, page: Size): Rect {
  const [toX, toY] = [clamp(x + dx, 0, page.width), clamp(y + dy, 0, page.height)]
  return { x: Math.min(x, toX), y: Math.min(y, toY), width: Math.abs(toX - x), height: Math.abs(toY - y) }
}

export const isLargeEnough = ({ width, height }: Rect) => width >= MIN_BOX_SIZE && height >= MIN_BOX_SIZE
