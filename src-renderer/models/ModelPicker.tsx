import { Flex, Popover, TextField } from '@radix-ui/themes'
import { useQuery } from '@tanstack/react-query'
import { ChevronDown } from 'lucide-react'
import { lazy, Suspense, useState } from 'react'
import { QuietButton } from '../ui/buttons.tsx'
import { readinessQuery } from './store.ts'

const ModelBrowser = lazy(async () => ({ default: (await import('./ModelBrowser.tsx')).ModelBrowser }))

interface ModelPickerProps {
  /** `provider/name`. Without one, the workspace's default model applies. */
  value?: string
  onChange: (model: string | undefined) => void
}

export function ModelPicker({ value, onChange }: ModelPickerProps) {
  const defaultModel = useQuery(readinessQuery).data?.model
  return <ModelInput value={value} onChange={onChange} defaultModel={defaultModel} />
}

interface ModelInputProps extends ModelPickerProps {
  defaultModel?: string
  /** In place of `onChange`, for a choice from the list. */
  onPick?: ModelPickerProps['onChange']
}

export function ModelInput({ value, onChange, onPick = onChange, defaultModel }: ModelInputProps) {
  const [isOpen, setOpen] = useState(false)
  function pick(model?: string) {
    setOpen(false)
    onPick(model)
  }
  return (
    <Flex gap="2" flexGrow="1">
      <TextField.Root
        aria-label="Model"
        style={{ flex: 1 }}
        placeholder={defaultModel ? `Default: ${defaultModel}` : 'None chosen yet'}
        value={value ?? ''}
        onChange={(event) => onChange(event.target.value || undefined)}
      />
      <Popover.Root open={isOpen} onOpenChange={setOpen}>
        <Popover.Trigger>
          <QuietButton>
            Browse <ChevronDown />
          </QuietButton>
        </Popover.Trigger>
        <Popover.Content aria-label="Choose a model" align="end" size="1" width="520px" maxWidth="520px" height="320px">
          <Suspense>
            <ModelBrowser current={value} defaultModel={defaultModel} onPick={pick} />
          </Suspense>
        </Popover.Content>
      </Popover.Root>
    </Flex>
  )
}
