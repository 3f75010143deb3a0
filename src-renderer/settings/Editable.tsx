import { Button, Flex, Text } from '@radix-ui/themes'
import { ChevronDown } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { refresh } from '../ipc/queries.ts'
import { useAction } from '../ipc/use-action.ts'
import { QuietButton } from '../ui/buttons.tsx'
import { createSessionStore } from '../ui/stores.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { contentQuery } from '../workspace/queries.ts'
import { Form } from './controls.tsx'
import styles from './Settings.module.css'

type Fields = Record<string, string>

/** Typed text outlives its row, its screen and a reload. */
const useDrafts = createSessionStore<Record<string, { typed: Fields; basedOn: Fields } | undefined>>(
  'content-drafts',
  {},
)

interface EditableProps<Value extends Fields> {
  id: string
  icon: ReactNode
  title: string
  summary?: string
  saved: Value
  /** Without one, it can only be read. */
  onSave?: (typed: Value, basedOn: Value) => Promise<void>
  actions?: ReactNode
  children: (shown: Value, type: (change: Partial<Value>) => void) => ReactNode
}

/** A row that unfolds to the text of a prompt or a skill. */
export function Editable<Value extends Fields>(props: EditableProps<Value>) {
  const { id, icon, title, summary, saved, onSave, actions, children } = props
  const draft = useDrafts((drafts) => drafts[id]) as { typed: Value; basedOn: Value } | undefined
  const [isOpen, setOpen] = useState(draft !== undefined)
  const { typed, basedOn } = draft ?? { typed: saved, basedOn: saved }
  const discard = () => useDrafts.setState({ [id]: undefined })
  const save = useAction(async () => {
    await onSave?.(typed, basedOn)
    await refresh(contentQuery)
    discard()
    setOpen(false)
  })
  return (
    <li>
      <button className={styles.toggle} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {icon}
        <span className={`${styles.title} ${styles.grow}`}>{title}</span>
        <Text size="1" color="gray" truncate style={{ maxWidth: '60%' }}>
          {draft ? 'Not saved' : summary}
        </Text>
        <ChevronDown color="var(--gray-11)" />
      </button>
      {isOpen && (
        <Form label={title} onSubmit={save.start}>
          {children(typed, (change) => useDrafts.setState({ [id]: { typed: { ...typed, ...change }, basedOn } }))}
          <ProblemNote problem={save.error} />
          {onSave && (
            <Flex gap="2">
              <Button type="submit" disabled={!draft} loading={save.isPending}>
                Save
              </Button>
              {draft && <QuietButton onClick={discard}>Discard my edits</QuietButton>}
              <div className={styles.grow} />
              {actions}
            </Flex>
          )}
        </Form>
      )}
    </li>
  )
}
