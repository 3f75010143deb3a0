import { Button, Flex, IconButton, Select, Text, Tooltip } from '@radix-ui/themes'
import { FolderOpen, Pause, Pencil, Play, Trash2, X } from 'lucide-react'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { openDialog, refresh, type Kind } from './store.ts'

export const quiet = { variant: 'surface', color: 'gray', highContrast: true, type: 'button' } as const

interface ChoiceProps<Value extends string> {
  label: string
  value: Value
  options: Partial<Record<Value, string>>
  onChange: (value: Value) => void
}

export function Choice<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <Select.Root value={value} onValueChange={(chosen) => chosen && onChange(chosen as Value)}>
      <Select.Trigger aria-label={label} />
      <Select.Content position="popper" variant="soft">
        {Object.entries<string | undefined>(options).map(([option, title]) => (
          <Select.Item key={option} value={option}>
            {title}
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
  )
}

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
          <IconButton
            type="button"
            size="1"
            variant="ghost"
            color="gray"
            aria-label="Clear the folder"
            onClick={() => onChange(undefined)}
          >
            <X />
          </IconButton>
        )}
        <Button {...quiet} onClick={choose.start}>
          <FolderOpen /> Choose folder…
        </Button>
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
    <Button size="1" {...quiet} onClick={onClick}>
      {paused ? <Play /> : <Pause />} {paused ? 'Resume' : 'Pause'}
    </Button>
  )
}

export function EditButton({ onClick }: { onClick: () => void }) {
  return (
    <Button size="1" {...quiet} onClick={onClick}>
      <Pencil /> Edit
    </Button>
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
