import { ArrowUp, Plus, X } from 'lucide-react'
import { Button, TextArea, TextField } from '@radix-ui/themes'
import { createContext, use, useId, useRef, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { addItem, moveItemUp, removeItem, setValue, type YamlPath } from '../../src-main/common/tool-text.ts'
import type { YamlProblem } from '../../src-main/common/yaml-check.ts'
import { Picker } from '../ui/Picker.tsx'
import { GhostIconButton } from '../ui/buttons.tsx'
import styles from './ToolForm.module.css'
import type { FileValues } from './form-values.ts'
import { helpFor } from './yaml-assist.ts'

const PERMISSIONS: Record<string, string> = { 4: 'Read', 5: 'Read, run', 6: 'Read, write', 7: 'Read, write, run' }

interface FormState {
  readOnly: boolean
  problems: YamlProblem[]
  change: (how: (text: string) => string) => void
}

export const Form = createContext<FormState>({
  readOnly: true,
  problems: [],
  change: () => {},
})

interface RowProps {
  name: string
  label: string
  /** In place of what the schema says. */
  help?: string
  children: ReactNode
}

export function Row({ name, label, help, children }: RowProps) {
  const id = useId()
  const problems = use(Form).problems.filter(({ path }) => path?.[0] === name)
  return (
    <div className={styles.row} role="group" aria-labelledby={id}>
      <div className={styles.label} id={id}>
        {label}
      </div>
      <div className={styles.controls}>
        {children}
        {problems.map(({ message }) => (
          <div key={message} className={styles.problem}>
            {message}
          </div>
        ))}
        <div className={styles.help}>{help ?? helpFor(name)}</div>
      </div>
    </div>
  )
}

interface InputProps {
  path: YamlPath
  label: string
  value: string
  placeholder?: string
  /** A command or prose may have several lines. */
  kind?: 'text' | 'prose' | 'code' | 'command'
}

export function Input({ path, label, value, placeholder, kind = 'text' }: InputProps) {
  const { readOnly, problems, change } = use(Form)
  const isInvalid = problems.some((problem) => problem.path?.join() === path.join())
  const props = {
    value,
    placeholder,
    readOnly,
    className: `${styles.input} ${kind === 'code' || kind === 'command' ? styles.code : ''}`,
    'aria-label': label,
    'aria-invalid': isInvalid,
    onChange: ({ target }: { target: { value: string } }) => change((text) => setValue(text, path, target.value)),
  }
  return kind === 'command' || kind === 'prose' ? <TextArea {...props} /> : <TextField.Root {...props} />
}

export function PlaceSelect({ value }: { value: string }) {
  const { readOnly, change } = use(Form)
  return (
    <Picker
      aria-label="Where it runs"
      value={value || 'internal'}
      options={{ internal: 'In the sandbox', external: 'On this computer, outside the sandbox' }}
      disabled={readOnly}
      onChange={(type) => change((text) => setValue(text, ['tool_type'], type))}
    />
  )
}

export function FileInputs({
  file,
  path,
  label,
  isExternal,
}: {
  file: FileValues
  path: YamlPath
  label: string
  isExternal: boolean
}) {
  const { readOnly, change } = use(Form)
  const permissions = file.permissions || '7'
  return (
    <>
      <Input
        path={[...path, 'src']}
        label={`${label}, from`}
        value={file.src}
        placeholder="From, on this computer"
        kind="code"
      />
      <Input
        path={[...path, 'dest']}
        label={`${label}, to`}
        value={file.dest}
        placeholder={isExternal ? 'To, in its working folder' : 'To, in the sandbox'}
        kind="code"
      />
      <Picker
        aria-label={`${label}, permissions`}
        value={permissions}
        options={{ [permissions]: permissions, ...PERMISSIONS }}
        disabled={readOnly}
        onChange={(digit) => change((text) => setValue(text, [...path, 'permissions'], Number(digit)))}
      />
    </>
  )
}

interface ListProps<Item> {
  name: string
  noun: string
  /** What a new item starts as. */
  blank: unknown
  items: Item[]
  children: (item: Item, path: YamlPath, label: string) => ReactNode
}

export function List<Item>({ name, noun, blank, items, children }: ListProps<Item>) {
  const { readOnly, change } = use(Form)
  const list = useRef<HTMLDivElement>(null)
  /** The button that was pressed may go, so the focus moves on to the row at `index`, or else to Add. */
  function changeAndFocus(index: number, how: (text: string) => string) {
    flushSync(() => change(how))
    list.current?.children[index]?.querySelector<HTMLElement>('textarea, input, button')?.focus()
  }

  return (
    <div ref={list} className={styles.controls}>
      {items.map((item, index) => {
        const label = `${noun} ${index + 1}`
        return (
          <div key={index} className={styles.item}>
            {children(item, [name, index], label)}
            {!readOnly && (
              <div className={styles.itemActions}>
                <GhostIconButton
                  label={`Move ${label} up`}
                  disabled={index === 0}
                  onClick={() => changeAndFocus(index - 1, (text) => moveItemUp(text, name, index))}
                >
                  <ArrowUp />
                </GhostIconButton>
                <GhostIconButton
                  label={`Remove ${label}`}
                  onClick={() => changeAndFocus(index, (text) => removeItem(text, name, index))}
                >
                  <X />
                </GhostIconButton>
              </div>
            )}
          </div>
        )
      })}
      {readOnly ? (
        items.length === 0 && <div className={styles.last}>None</div>
      ) : (
        <div className={styles.last}>
          <Button
            size="1"
            variant="ghost"
            onClick={() => changeAndFocus(items.length, (text) => addItem(text, name, blank))}
          >
            <Plus />
            Add {noun}
          </Button>
        </div>
      )}
    </div>
  )
}
