import { Select } from '@radix-ui/themes'
import { useTemplates } from './actions.ts'

/** The control takes no empty value, and no template is named by a space. */
const NONE = ' '

interface TemplateSelectProps {
  label: string
  size: '1' | '2'
  value?: string
  onChange: (template?: string) => void
}

export function TemplateSelect({ label, size, value, onChange }: TemplateSelectProps) {
  const templates = useTemplates((state) => state.value)
  return (
    <Select.Root size={size} value={value ?? NONE} onValueChange={(name) => onChange(name === NONE ? undefined : name)}>
      <Select.Trigger aria-label={label} />
      <Select.Content position="popper" variant="soft">
        <Select.Item value={NONE}>No template</Select.Item>
        {templates?.map(({ name }) => (
          <Select.Item key={name} value={name}>
            {name}
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
  )
}
