import { Select, TextField } from '@radix-ui/themes'
import { Info } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import type { BotChanges, ShownBot } from '../../src-main/contract/bot.ts'
import type { Surroundings } from './abilities.ts'
import styles from './Builder.module.css'

export interface StepProps {
  /** With what is on screen. */
  bot: ShownBot
  edit: (changes: BotChanges) => void
  around: Surroundings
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

interface SelectRowProps<Value> {
  label: string
  value: Value
  options: Record<Value & string, string>
  onChange: (value: Value) => void
}

export function SelectRow<Value extends string>({ label, value, options, onChange }: SelectRowProps<Value>) {
  const id = useId()
  return (
    <div className={styles.row}>
      <label htmlFor={id}>{label}</label>
      <Select.Root value={value} onValueChange={onChange}>
        <Select.Trigger id={id} className={styles.select} />
        <Select.Content position="popper">
          {Object.entries<string>(options).map(([option, title]) => (
            <Select.Item key={option} value={option}>
              {title}
            </Select.Item>
          ))}
        </Select.Content>
      </Select.Root>
    </div>
  )
}

interface NumberFieldProps {
  label: string
  value?: number
  /** What applies while it is empty. */
  usual?: number
  max: number
  onChange: (value: number | null) => void
}

export const UNFIT_NUMBER = '[data-unfit]'

export function NumberField({ label, value, usual, max, onChange }: NumberFieldProps) {
  const id = useId()
  const [unfit, setUnfit] = useState<string>()

  function type(text: string) {
    const number = Number(text)
    const fits = text === '' || (/^\d+$/.test(text) && number >= 1 && number <= max)
    setUnfit(fits ? undefined : text)
    if (fits) onChange(text === '' ? null : number)
  }

  return (
    <div className={styles.limit}>
      <label htmlFor={id}>{label}</label>
      <TextField.Root
        id={id}
        inputMode="numeric"
        placeholder={usual === undefined ? 'Usual' : String(usual)}
        value={unfit ?? value ?? ''}
        color={unfit ? 'red' : undefined}
        data-unfit={unfit}
        aria-invalid={unfit !== undefined}
        aria-describedby={unfit && `${id}-fault`}
        onChange={(event) => type(event.target.value.trim())}
      />
      {unfit && (
        <span id={`${id}-fault`} className={styles.fault}>
          Use a whole number from 1 to {max.toLocaleString('en')}.
        </span>
      )}
    </div>
  )
}
