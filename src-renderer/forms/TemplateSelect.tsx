import { useQuery } from '@tanstack/react-query'
import { Picker } from '../ui/Picker.tsx'
import { templatesQuery } from './actions.ts'

interface TemplateSelectProps {
  label: string
  size: '1' | '2'
  value: string
  /** Choices that come before the templates, by their values. */
  others: [value: string, title: string][]
  onChange: (value: string) => void
}

/** Values that are no template's name, since a name never starts with a space. */
export const [NO_TEMPLATE, ANY_TEMPLATE, ASKED_FIELDS] = [' none', ' any', ' asked']
export const ANY_TEMPLATE_TITLE = 'The template that fits'

export function TemplateSelect({ label, size, value, others, onChange }: TemplateSelectProps) {
  const templates = useQuery(templatesQuery).data?.items ?? []
  const options = new Map([...others, ...templates.map(({ name }) => [name, name] as const)])
  return <Picker aria-label={label} size={size} value={value} options={options} onChange={onChange} />
}
