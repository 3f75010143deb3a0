import { TextField } from '@radix-ui/themes'
import { useId } from 'react'
import builder from '../bots/Builder.module.css'
import { SelectRow } from '../bots/controls.tsx'
import styles from './Batches.module.css'
import { useChoices } from './choices.ts'
import { LimitFields } from './LimitFields.tsx'

const REPEATS = { once: 'Once', file: 'For each file', folder: 'For each subfolder' }

/** Turns the task of a bot's Run panel into a batch. */
export function RepeatFields() {
  const { each, names, ...limits } = useChoices()
  const id = useId()
  return (
    <div className={styles.repeat}>
      <SelectRow label="Do it" value={each} options={REPEATS} onChange={(each) => useChoices.setState({ each })} />
      {each !== 'once' && (
        <>
          <div className={builder.row}>
            <label htmlFor={id}>Named</label>
            <TextField.Root
              id={id}
              placeholder={each === 'file' ? 'Any, or *.pdf' : 'Any, or 2026-*'}
              value={names}
              onChange={(event) => useChoices.setState({ names: event.target.value })}
            />
          </div>
          <LimitFields limits={limits} onChange={(limits) => useChoices.setState(limits)} />
          <p className={builder.hint}>
            Each run sees only its {each === 'file' ? 'file' : 'subfolder'}. In the task, {'{item}'} stands for its
            name.
          </p>
        </>
      )}
    </div>
  )
}
