import { Select } from '@radix-ui/themes'

export interface PickerProps<Value extends string> extends Omit<Select.TriggerProps, 'value' | 'onChange'> {
  value: Value
  /** Each value's title. A Map keeps its order where values may be numerals. */
  options: Partial<Record<Value, string>> | Map<Value, string>
  size?: '1' | '2'
  onChange: (value: Value) => void
}

export function Picker<Value extends string>({
  value,
  options,
  size,
  disabled,
  onChange,
  ...trigger
}: PickerProps<Value>) {
  const entries = options instanceof Map ? [...options] : Object.entries<string | undefined>(options)
  // Inside a form, Radix reports an empty choice while the options change.
  return (
    <Select.Root
      size={size}
      disabled={disabled}
      value={value}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
    >
      <Select.Trigger {...trigger} />
      <Select.Content position="popper" variant="soft">
        {entries.map(([option, title]) => (
          <Select.Item key={option} value={option}>
            {title}
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
  )
}
