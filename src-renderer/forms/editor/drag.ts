import type { PointerEvent as ReactPointerEvent } from 'react'

/** A click that slips by less than this is not a drag. */
const SLACK = 3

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
    isDragging ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLACK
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
