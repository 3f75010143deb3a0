import { Button, TextArea, TextField } from '@radix-ui/themes'
import { ScrollText } from 'lucide-react'
import { useState } from 'react'
import { call } from '../ipc/client.ts'
import styles from './Builder.module.css'
import { Step, type StepProps } from './controls.tsx'
import { openDialog, runOrShowError } from './dialog-store.ts'
import { changesOf, saveDrafts } from './store.ts'

export function JobStep({ bot, edit }: StepProps) {
  // The file drops the spaces at the end, which the user may be about to type after.
  const [typed, setTyped] = useState('')
  const showPrompt = () =>
    runOrShowError('The prompt cannot be shown', async () => {
      await saveDrafts()
      openDialog({ kind: 'prompt', text: await call('bots.prompt', { bot: bot.id, changes: changesOf(bot.id) }) })
    })
  return (
    <Step number={1} title="Job">
      <TextArea
        aria-label="Job description"
        className={styles.job}
        placeholder="What this bot does every time, and how. For example: You file invoices. Name each one DATE-SUPPLIER.pdf, and never delete one."
        value={typed.trim() === bot.prompt ? typed : bot.prompt}
        onChange={({ target: { value } }) => {
          setTyped(value)
          edit({ prompt: value })
        }}
      />
      {!bot.builtIn && (
        <TextField.Root
          aria-label="Line in the list"
          placeholder="One line about it, for the list of bots"
          value={bot.settings.description ?? ''}
          onChange={(event) => edit({ description: event.target.value || null })}
        />
      )}
      <Button
        size="1"
        variant="ghost"
        color="gray"
        highContrast
        style={{ justifySelf: 'start', alignSelf: 'start' }}
        onClick={showPrompt}
      >
        <ScrollText /> Whole prompt…
      </Button>
    </Step>
  )
}
