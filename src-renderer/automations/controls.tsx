import { Flex, IconButton, Text, Tooltip } from '@radix-ui/themes'
import { FolderOpen, Pause, Pencil, Play, Trash2, X } from 'lucide-react'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { GhostIconButton, QuietButton } from '../ui/buttons.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { openDialog, refreshAutomations, type Kind } from './store.ts'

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
          <GhostIconButton label="Clear the folder" onClick={() => onChange(undefined)}>
            <X />
          </GhostIconButton>
        )}
        <QuietButton onClick={choose.start}>
          <FolderOpen /> Choose folder…
        </QuietButton>
      </Flex>
      <ProblemNote problem={choose.error} />
    </>
  )
}

export function usePauseAction(kind: Kind, { id, paused }: { id: string; paused: boolean }) {
  return useAction(() => call('automations.pause', { kind, id, paused: !paused }).then(refreshAutomations))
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
