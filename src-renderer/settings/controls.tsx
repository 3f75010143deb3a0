import { AlertDialog, Button, Flex, Select, TextField } from '@radix-ui/themes'
import { useId, type ReactNode } from 'react'
import styles from './Settings.module.css'

interface GroupProps {
  title: string
  help?: string
  action?: ReactNode
  children: ReactNode
}

export function Group({ title, help, action, children }: GroupProps) {
  return (
    <section className={styles.group} aria-label={title}>
      <Flex align="end" gap="4">
        <div className={styles.grow}>
          <h3 className={styles.heading}>{title}</h3>
          {help && <p className={styles.help}>{help}</p>}
        </div>
        {action}
      </Flex>
      {children}
    </section>
  )
}

interface InputProps extends Omit<TextField.RootProps, 'onChange'> {
  label: string
  help?: ReactNode
  onChange: (text: string) => void
}

export function Input({ label, help, onChange, ...props }: InputProps) {
  const id = useId()
  return (
    <div className={styles.labelled}>
      <label htmlFor={id}>{label}</label>
      <TextField.Root
        id={id}
        aria-describedby={`${id}-help`}
        onChange={(event) => onChange(event.target.value)}
        {...props}
      />
      <p id={`${id}-help`} className={styles.help} hidden={!help}>
        {help}
      </p>
    </div>
  )
}

interface ChoiceProps<Value extends string> {
  label: string
  options: Partial<Record<Value, string>>
  value: Value
  help?: string
  onChange: (value: Value) => void
}

export function Choice<Value extends string>({ label, options, value, help, onChange }: ChoiceProps<Value>) {
  const id = useId()
  return (
    <div className={styles.labelled}>
      <label htmlFor={id}>{label}</label>
      <Select.Root value={value} onValueChange={onChange}>
        <Select.Trigger id={id} aria-describedby={`${id}-help`} />
        <Select.Content position="popper" variant="soft">
          {Object.entries<string | undefined>(options).map(([option, title]) => (
            <Select.Item key={option} value={option}>
              {title}
            </Select.Item>
          ))}
        </Select.Content>
      </Select.Root>
      <p id={`${id}-help`} className={styles.help} hidden={!help}>
        {help}
      </p>
    </div>
  )
}

export function Form({ label, onSubmit, children }: { label: string; onSubmit: () => void; children: ReactNode }) {
  return (
    <form
      aria-label={label}
      className={styles.form}
      onSubmit={(event) => {
        event.preventDefault()
        onSubmit()
      }}
    >
      {children}
    </form>
  )
}

interface RemoveProps {
  label: string
  question: string
  consequence: string
  size?: '1' | '2'
  onConfirm: () => void
}

/** A button that asks before it removes something. */
export function RemoveButton({ label, question, consequence, size, onConfirm }: RemoveProps) {
  return (
    <AlertDialog.Root>
      <AlertDialog.Trigger>
        <Button type="button" size={size} variant="surface" color="gray">
          {label}
        </Button>
      </AlertDialog.Trigger>
      <AlertDialog.Content maxWidth="420px">
        <AlertDialog.Title size="3">{question}</AlertDialog.Title>
        <AlertDialog.Description size="2">{consequence}</AlertDialog.Description>
        <Flex gap="2" mt="4" justify="end">
          <AlertDialog.Cancel>
            <Button variant="soft" color="gray">
              Cancel
            </Button>
          </AlertDialog.Cancel>
          <AlertDialog.Action>
            <Button onClick={onConfirm}>Remove</Button>
          </AlertDialog.Action>
        </Flex>
      </AlertDialog.Content>
    </AlertDialog.Root>
  )
}
