import type { ShownBot } from '../../src-main/contract/bot.ts'
import { chosenBatch, RepeatFields, useBatchOptions } from '../batches/RepeatFields.tsx'
import { dismissFirstRun } from '../first-run/store.ts'
import { call } from '../ipc/client.ts'
import { useAction } from '../ipc/use-action.ts'
import { showBatch, showRun } from '../runs/store.ts'
import { abilitiesOf, type BotContext } from './abilities.ts'
import styles from './Builder.module.css'
import { INVALID_NUMBER } from './controls.tsx'
import { LogPicker, useLogDrop } from './LogPicker.tsx'
import { changesOf, logFor, saveDrafts, useBuilder } from './store.ts'
import { Summary } from './Summary.tsx'
import { TaskForm } from './TaskForm.tsx'
import { nameOf } from './wording.ts'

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
  dismissFirstRun()
}

export function RunPanel({ bot, context }: { bot: ShownBot; context: BotContext }) {
  const log = useBuilder((builder) => logFor(builder, bot.id))
  const drop = useLogDrop(bot.id)
  const run = useAction(() => startRun(bot.id))
  const isBatch = useBatchOptions(({ each }) => each !== 'once')

  return (
    <div className={styles.side}>
      {/* It may scroll, and holds nothing else that a keyboard could reach. */}
      <div className={styles.summary} tabIndex={0}>
        <Summary abilities={abilitiesOf(bot, { ...context, log })} />
      </div>
      <TaskForm
        className={styles.task}
        name={`Run ${nameOf(bot)}`}
        label="Task"
        run={run}
        verb={isBatch ? 'Start batch' : 'Run'}
        {...drop}
      >
        <LogPicker bot={bot.id} log={log} />
        <RepeatFields />
      </TaskForm>
    </div>
  )
}
