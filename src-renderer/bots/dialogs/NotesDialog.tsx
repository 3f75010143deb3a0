import type { Note, ShownBot } from '../../../src-main/contract/bot.ts'
import { call } from '../../ipc/client.ts'
import { nameOf } from '../wording.ts'
import { BotActionDialog } from './BotActionDialog.tsx'
import styles from './ImportDialog.module.css'

export function NotesDialog({ bot, notes }: { bot: ShownBot; notes: Note[] }) {
  const clear = { label: 'Clear notes', isDestructive: true, run: () => call('bots.clearNotes', { bot: bot.id }) }
  const isEmpty = notes.length === 0
  return (
    <BotActionDialog
      title={`Notes of “${nameOf(bot)}”`}
      description={
        isEmpty
          ? 'None yet. The bot writes them as it works.'
          : 'The bot reads these in later runs. Clearing moves them to the trash folder in your workspace.'
      }
      width="560px"
      closeLabel="Close"
      action={isEmpty ? undefined : clear}
    >
      {notes.map(({ path, text }) => (
        <section key={path} className={styles.tool} aria-label={path}>
          <strong>{path}</strong>
          <pre>{text}</pre>
        </section>
      ))}
    </BotActionDialog>
  )
}
