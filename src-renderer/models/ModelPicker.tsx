import { TextField } from '@radix-ui/themes'

export interface ModelPickerProps {
  /** `provider/name`. Without one, the workspace's default model applies. */
  value?: string
  onChange: (model: string | undefined) => void
}

export function ModelPicker({ value, onChange }: ModelPickerProps) {
  return (
    <TextField.Root
      aria-label="Model"
      placeholder="provider/name"
      value={value ?? ''}
      onChange={(event) => onChange(event.target.value || undefined)}
    />
  )
}
