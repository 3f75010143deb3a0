import { Picker } from '../ui/Picker.tsx'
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
  const templates = useTemplates((state) => state.value?.items) ?? []
  return (
    <Picker
      aria-label={label}
      size={size}
      value={value ?? NONE}
      options={new Map([[NONE, 'No template'], ...templates.map(({ name }) => [name, name] as const)])}
      onChange={(name) => onChange(name === NONE ? undefined : name)}
    />
  )
}
