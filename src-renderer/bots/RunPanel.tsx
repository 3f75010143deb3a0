import { Button, TextArea } from '@radix-ui/themes'
import { Play } from 'lucide-react'
import type { KeyboardEvent, SyntheticEvent } from 'react'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import { chosenBatch, RepeatFields, useBatchOptions } from '../batches/RepeatFields.tsx'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { showBatch, showRun } from '../runs/store.ts'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { abilitiesOf, type BotContext } from './abilities.ts'
import styles from './Builder.module.css'
import { INVALID_NUMBER } from './controls.tsx'
import { LogPicker, useLogDrop } from './LogPicker.tsx'
import { changesOf, logFor, saveDrafts, useBuilder } from './store.ts'
import { Summary } from './Summary.tsx'
import { nameOf } from './wording.ts'

const RUN_SHORTCUT = navigator.userAgent.includes('Macintosh') ? '⌘ Return' : 'Ctrl+Enter'

async function startRun(id: string): Promise<void> {
  const invalid = document.querySelector<HTMLElement>(INVALID_NUMBER)
  invalid?.focus()
  if (invalid) throw new Error('One of the limits is not a usable number. Correct it, or leave it empty.')
  await saveDrafts(id)
  const builder = useBuilder.getState()
  const request = { bot: id, task: builder.task, log: logFor(builder, id), changes: changesOf(id) }
  const batch = chosenBatch()
  if (batch) showBatch((await call('batches.start', { ...request, ...batch })).batchId)
  else showRun((await call('bots.run', request)).runId)
}

export function RunPanel({ bot, context }: { bot: ShownBot; context: BotContext }) {
  const task = useBuilder((builder) => builder.task)
  const log = useBuilder((builder) => logFor(builder, bot.id))
  const drop = useLogDrop(bot.id)
  const run = useAction(() => startRun(bot.id))
  const isBatch = useBatchOptions(({ each }) => each !== 'once')
  const ready = task.trim() !== ''

  function submit(event: SyntheticEvent) {
    event.preventDefault()
    if (ready) run.start()
  }

  function submitOnShortcut(event: KeyboardEvent) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) submit(event)
  }

  return (
    <div className={styles.side}>
      {/* It may scroll, and holds nothing else that a keyboard could reach. */}
      <div className={styles.summary} tabIndex={0}>
        <Summary abilities={abilitiesOf(bot, { ...context, log })} />
      </div>
      <form
        className={styles.task}
        aria-label={`Run ${nameOf(bot)}`}
        onSubmit={submit}
        onKeyDown={submitOnShortcut}
        {...drop}
      >
        <label htmlFor="task">Task</label>
        <TextArea
          id="task"
          placeholder="Say what the bot should do this time, as you would to a colleague."
          value={task}
          onChange={(event) => useBuilder.setState({ task: event.target.value })}
        />
        <LogPicker bot={bot.id} log={log} />
        <RepeatFields />
        <ProblemNote problem={run.error} />
        <div className={styles.go}>
          <span className={styles.hint}>{RUN_SHORTCUT}</span>
          <Button type="submit" disabled={!ready} loading={run.isPending}>
            <Play /> {isBatch ? 'Start batch' : 'Run'}
          </Button>
        </div>
      </form>
    </div>
  )
}
