import { useState, type DragEvent, type ReactNode } from 'react'
import { admitDropped } from '../ipc/client.ts'
import { attempt } from './store.ts'
import styles from './ToolsScreen.module.css'

interface DropAreaProps {
  className?: string
  /** Called for each dropped path. Without it, drops are refused. */
  onDrop?: (path: string) => void | Promise<void>
  children: ReactNode
}

export function DropArea({ className, onDrop, children }: DropAreaProps) {
  const [isOver, setOver] = useState(false)
  function hover(event: DragEvent) {
    if (!onDrop || !event.dataTransfer.types.includes('Files')) return
    event.preventDefault()
    setOver(true)
  }
  function drop(event: DragEvent) {
    const { files } = event.dataTransfer
    setOver(false)
    if (files.length === 0) return
    event.preventDefault()
    attempt(async () => {
      for (const { path } of await admitDropped(files)) await onDrop?.(path)
    })
  }
  return (
    <div
      className={`${styles.dropArea} ${className ?? ''}`}
      data-over={isOver}
      onDragOver={hover}
      onDragLeave={() => setOver(false)}
      onDrop={drop}
    >
      {children}
    </div>
  )
}
