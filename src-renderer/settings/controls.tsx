import { Flex, TextArea, TextField, type ButtonProps, type TextAreaProps } from '@radix-ui/themes'
import { Plus } from 'lucide-react'
import { useId, type ReactNode } from 'react'
import { QuietButton } from '../ui/buttons.tsx'
import { Picker, type PickerProps } from '../ui/Picker.tsx'
import { submitHandler } from '../ui/submit-handler.ts'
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

interface Labelling {
  label: string
  help?: ReactNode
}

type LabelProps = { id: string; 'aria-describedby': string }

function Labelled({ label, help, children }: Labelling & { children: (labelProps: LabelProps) => ReactNode }) {
  const id = useId()
  return (
    <div className={styles.labelled}>
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': `${id}-help` })}
      <p id={`${id}-help`} className={styles.help} hidden={!help}>
        {help}
      </p>
    </div>
  )
}

type TextProps<Props> = Labelling & Omit<Props, 'onChange'> & { onChange: (text: string) => void }

export function Input({ label, help, onChange, ...props }: TextProps<TextField.RootProps>) {
  return (
    <Labelled label={label} help={help}>
      {(labelProps) => <TextField.Root {...labelProps} onChange={(event) => onChange(event.target.value)} {...props} />}
    </Labelled>
  )
}

export function LongText({ label, help, onChange, ...props }: TextProps<TextAreaProps>) {
  return (
    <Labelled label={label} help={help}>
      {(labelProps) => (
        <TextArea
          {...labelProps}
          rows={8}
          resize="vertical"
          onChange={(event) => onChange(event.target.value)}
          {...props}
        />
      )}
    </Labelled>
  )
}

export function Choice<Value extends string>({ label, help, ...props }: Labelling & PickerProps<Value>) {
  return (
    <Labelled label={label} help={help}>
      {(labelProps) => <Picker {...labelProps} {...props} />}
    </Labelled>
  )
}

export function AddButton({ children, ...props }: ButtonProps) {
  return (
    <QuietButton size="1" {...props}>
      <Plus />
      {children}
    </QuietButton>
  )
}

export function Form({ label, onSubmit, children }: { label: string; onSubmit: () => void; children: ReactNode }) {
  return (
    <form aria-label={label} className={styles.form} onSubmit={submitHandler(onSubmit)}>
      {children}
    </form>
  )
}
