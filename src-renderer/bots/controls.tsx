import { TextField } from '@radix-ui/themes'
import { Info, X } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import type { BotChanges, ShownBot } from '../../src-main/contract/bot.ts'
import { GhostIconButton } from '../ui/buttons.tsx'
import { baseName } from '../ui/format.ts'
import { Picker } from '../ui/Picker.tsx'
import type { BotContext } from './abilities.ts'
import styles from './Builder.module.css'

export interface StepProps {
  /** With what is on screen. */
  bot: ShownBot
  edit: (changes: BotChanges) => void
  context: BotContext
}

export function Step({ number, title, children }: { number: number; title: string; children: ReactNode }) {
  return (
    <section className={styles.step}>
      <h3>
        <span className={styles.number}>{number}</span>
        {title}
      </h3>
      <div className={styles.stack}>{children}</div>
    </section>
  )
}

export function Note({ children }: { children: ReactNode }) {
  return (
    <p className={styles.note}>
      <Info />
      <span>{children}</span>
    </p>
  )
}

interface SelectRowProps<Value extends string> {
  label: string
  value: Value
  options: Record<Value, string>
  onChange: (value: Value) => void
}

export function SelectRow<Value extends string>({ label, value, options, onChange }: SelectRowProps<Value>) {
  const id = useId()
  return (
    <div className={styles.row}>
      <label htmlFor={id}>{label}</label>
      <Picker id={id} className={styles.select} value={value} options={options} onChange={onChange} />
    </div>
  )
}

interface NumberFieldProps {
  label: string
  value?: number
  /** What applies while it is empty. */
  defaultValue?: number | 'No limit'
  /** Takes cents too. */
  isMoney?: boolean
  max: number
  onChange: (value: number | null) => void
}

export const INVALID_NUMBER = '[data-invalid-number]'

export function NumberField({ label, value, defaultValue, max, isMoney, onChange }: NumberFieldProps) {
  const id = useId()
  const [invalid, setInvalid] = useState<string>()
  // "0.50" is shown as it was typed, and not as the 0.5 that it means.
  const [typed, setTyped] = useState('')

  function type(text: string) {
    const number = Number(text)
    const fits = text === '' || ((isMoney ? /^\d*\.?\d*$/ : /^\d+$/).test(text) && number > 0 && number <= max)
    setTyped(text)
    setInvalid(fits ? undefined : text)
    if (fits) onChange(text === '' ? null : number)
  }

  return (
    <div className={styles.limit}>
      <label htmlFor={id}>{label}</label>
      <TextField.Root
        id={id}
        inputMode={isMoney ? 'decimal' : 'numeric'}
        placeholder={defaultValue === undefined ? 'Usual' : String(defaultValue)}
        value={invalid ?? (Number(typed) === value ? typed : (value ?? ''))}
        color={invalid ? 'red' : undefined}
        data-invalid-number={invalid}
        aria-invalid={invalid !== undefined}
        aria-describedby={invalid && `${id}-fault`}
        onChange={(event) => type(event.target.value.trim())}
      />
      {invalid && (
        <span id={`${id}-fault`} className={styles.fault}>
          {isMoney
            ? 'Use an amount above 0, such as 0.50.'
            : `Use a whole number from 1 to ${max.toLocaleString('en')}.`}
        </span>
      )}
    </div>
  )
}

export function PathLine({ icon, path, onRemove }: { icon: ReactNode; path: string; onRemove: () => void }) {
  return (
    <div className={styles.path}>
      {icon}
      <div title={path}>
        <div className={styles.title}>{baseName(path)}</div>
        <div className={styles.hint}>{path}</div>
      </div>
      <GhostIconButton label={`Remove ${baseName(path)}`} onClick={onRemove}>
        <X />
      </GhostIconButton>
    </div>
  )
}

interface OptionProps {
  /** Its checkbox or radio button. */
  control: ReactNode
  title: string
  detail?: string | null
  caution?: string
}

export function Option({ control, title, detail, caution }: OptionProps) {
  return (
    <label className={styles.choice}>
      {control}
      <span className={styles.title}>{title}</span>
      {detail && <span className={styles.hint}>{detail}</span>}
      {caution && <span className={`${styles.hint} ${styles.caution}`}>{caution}</span>}
    </label>
  )
}
