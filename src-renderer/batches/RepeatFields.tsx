import { TextField } from '@radix-ui/themes'
import { useId } from 'react'
import { type BatchChoices, type BatchEach, type BatchLimits } from '../../src-main/contract/batches.ts'
import builder from '../bots/Builder.module.css'
import { SelectRow } from '../bots/controls.tsx'
import { createSessionStore } from '../ui/stores.ts'
import styles from './Batches.module.css'
import { LimitFields } from './LimitFields.tsx'

const REPEATS = { once: 'Once', file: 'For each file', folder: 'For each subfolder' }

/** Turns the task of a bot's Run panel into a batch. */
export function RepeatFields() {
  const { each, names, ...limits } = useBatchOptions()
  const id = useId()
  return (
    <div className={styles.repeat}>
      <SelectRow label="Do it" value={each} options={REPEATS} onChange={(each) => useBatchOptions.setState({ each })} />
      {each !== 'once' && (
        <>
          <div className={builder.row}>
            <label htmlFor={id}>Named</label>
            <TextField.Root
              id={id}
              placeholder={each === 'file' ? 'Any, or *.pdf' : 'Any, or 2026-*'}
              value={names}
              onChange={(event) => useBatchOptions.setState({ names: event.target.value })}
            />
          </div>
          <LimitFields limits={limits} onChange={(limits) => useBatchOptions.setState(limits)} />
          <p className={builder.hint}>
            Each run sees only its {each === 'file' ? 'file' : 'subfolder'}. In the task, {'{item}'} stands for its
            name.
          </p>
        </>
      )}
    </div>
  )
}

interface BatchOptions extends BatchLimits {
  each: BatchEach | 'once'
  /** Patterns, as they were typed. */
  names: string
}

/** How the next task is to be repeated. */
export const useBatchOptions = createSessionStore<BatchOptions>('batch-choices', { each: 'once', names: '' })

/** Nothing for a task that runs once. */
export function chosenBatch(): BatchChoices | undefined {
  const { each, names, ...limits } = useBatchOptions.getState()
  const match = names.split(',').flatMap((pattern) => pattern.trim() || [])
  return each === 'once' ? undefined : { each, match, ...limits }
}
