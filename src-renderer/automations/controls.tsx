import { Flex, IconButton, Text, Tooltip } from '@radix-ui/themes'
import { FolderOpen, Pause, Pencil, Play, Trash2, X } from 'lucide-react'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton, ToolButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { openDialog, refresh, type Kind } from './store.ts'

interface FolderChoiceProps {
  folder?: string
  /** Shown while none is chosen. */
  fallback: string
  onChange: (folder?: string) => void
}

export function FolderChoice({ folder, fallback, onChange }: FolderChoiceProps) {
  const choose = useAction(async () => onChange((await call('system.pickFolder')) ?? folder))
  return (
    <>
      <Flex align="center" gap="3">
        <Text truncate title={folder} color={folder ? undefined : 'gray'} style={{ flex: 1 }}>
          {folder ?? fallback}
        </Text>
        {folder && (
          <ToolButton label="Clear the folder" onClick={() => onChange(undefined)}>
            <X />
          </ToolButton>
        )}
        <QuietButton onClick={choose.start}>
          <FolderOpen /> Choose folder…
        </QuietButton>
      </Flex>
      <ProblemNote problem={choose.problem} />
    </>
  )
}

export function usePausing(kind: Kind, { id, paused }: { id: string; paused: boolean }) {
  return useAction(() => call('automations.pause', { kind, id, paused: !paused }).then(refresh))
}

export function PauseButton({ paused, onClick }: { paused: boolean; onClick: () => void }) {
  return (
    <QuietButton size="1" onClick={onClick}>
      {paused ? <Play /> : <Pause />} {paused ? 'Resume' : 'Pause'}
    </QuietButton>
  )
}

export function EditButton({ onClick }: { onClick: () => void }) {
  return (
    <QuietButton size="1" onClick={onClick}>
      <Pencil /> Edit
    </QuietButton>
  )
}

export function DeleteButton({ kind, id }: { kind: Kind; id: string }) {
  return (
    <Tooltip content="Delete">
      <IconButton
        size="1"
        variant="ghost"
        color="gray"
        aria-label="Delete"
        onClick={() => openDialog({ form: 'delete', kind, id })}
      >
        <Trash2 />
      </IconButton>
    </Tooltip>
  )
}
