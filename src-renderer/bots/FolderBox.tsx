import { Folder, FolderOpen } from 'lucide-react'
import { call } from '../ipc/client.ts'
import { QuietButton } from '../ui/buttons.tsx'
import type { useDrop } from '../ui/use-drop.ts'
import styles from './Builder.module.css'
import { PathLine } from './controls.tsx'
import { runOrShowError } from './dialog-store.ts'

type FolderBoxProps = ReturnType<typeof useDrop> & { path?: string; onChange: (folder: string | null) => void }

export function FolderBox({ path, onChange, ...drop }: FolderBoxProps) {
  const choose = () =>
    runOrShowError('No folder was chosen', async () => {
      const chosen = await call('system.pickFolder')
      if (chosen) onChange(chosen)
    })
  return (
    <div role="group" aria-label="Folder" className={styles.folder} data-empty={!path || undefined} {...drop}>
      {path ? (
        <PathLine icon={<Folder />} path={path} onRemove={() => onChange(null)} />
      ) : (
        <span className={styles.hint}>Drop a folder here</span>
      )}
      <QuietButton onClick={choose}>
        <FolderOpen /> Choose folder…
      </QuietButton>
    </div>
  )
}
