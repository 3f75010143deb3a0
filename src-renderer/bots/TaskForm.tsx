import { Button, TextArea } from '@radix-ui/themes'
import { Play } from 'lucide-react'
import type { ComponentProps, KeyboardEvent, SyntheticEvent } from 'react'
import type { useAction } from '../ipc/use-action.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import styles from './Builder.module.css'
import { useBuilder } from './store.ts'

const RUN_SHORTCUT = navigator.userAgent.includes('Macintosh') ? '⌘ Return' : 'Ctrl+Enter'

interface TaskFormProps extends ComponentProps<'form'> {
  name: string
  /** Without one, the page's heading says what the box is for. */
  label?: string
  verb: string
  run: Pick<ReturnType<typeof useAction>, 'error' | 'isPending'> & { start: () => void }
}

/** The task, whatever else goes with it, and the button that starts it. */
export function TaskForm({ name, label, verb, run, children, ...form }: TaskFormProps) {
  const task = useBuilder((builder) => builder.task)
  const ready = task.trim() !== ''

  function submit(event: SyntheticEvent) {
    event.preventDefault()
    if (ready) run.start()
  }

  function submitOnShortcut(event: KeyboardEvent) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit(event)
  }

  return (
    <form {...form} aria-label={name} onSubmit={submit} onKeyDown={submitOnShortcut}>
      {label && <label htmlFor="task">{label}</label>}
      <TextArea
        id="task"
        aria-label={label ? undefined : 'Task'}
        placeholder="Say what the bot should do this time, as you would to a colleague."
        value={task}
        onChange={(event) => useBuilder.setState({ task: event.target.value })}
      />
      {children}
      <ProblemNote problem={run.error} />
      <div className={styles.go}>
        <span className={styles.hint}>{RUN_SHORTCUT}</span>
        <Button type="submit" disabled={!ready} loading={run.isPending}>
          <Play /> {verb}
        </Button>
      </div>
    </form>
  )
}
