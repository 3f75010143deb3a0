import type { ReactNode } from 'react'
import { admitDropped } from '../ipc/client.ts'
import { useDrop } from '../ui/use-drop.ts'
import { runOrShowError } from './store.ts'
import styles from './ToolsScreen.module.css'

interface DropAreaProps {
  className?: string
  /** Called for each dropped path. Without it, drops are refused. */
  onDrop?: (path: string) => void | Promise<void>
  children: ReactNode
}

export function DropArea({ className, onDrop, children }: DropAreaProps) {
  const drop = useDrop((files) =>
    runOrShowError(async () => {
      for (const { path } of await admitDropped(files)) await onDrop?.(path)
    }),
  )
  return (
    <div className={`${styles.dropArea} ${className ?? ''}`} {...(onDrop && drop)}>
      {children}
    </div>
  )
}
