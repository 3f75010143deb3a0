import { useState, type DragEvent } from 'react'

/** Props that make an element take files from outside the window. It has `data-dragging` while they hover. */
export function useDrop(onDrop: (files: FileList) => void) {
  const [isOver, setOver] = useState(false)
  const forFiles = (action: (event: DragEvent) => void) => (event: DragEvent) => {
    if (!event.dataTransfer.types.includes('Files')) return
    event.preventDefault()
    event.stopPropagation()
    action(event)
  }
  return {
    'data-dragging': isOver || undefined,
    onDragOver: forFiles(() => setOver(true)),
    onDragLeave: forFiles(() => setOver(false)),
    onDrop: forFiles((event) => {
      setOver(false)
      onDrop(event.dataTransfer.files)
    }),
  }
}
