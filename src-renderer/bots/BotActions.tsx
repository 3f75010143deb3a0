import { Button, DropdownMenu } from '@radix-ui/themes'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import { scheduleThis } from '../automations/store.ts'
import { MoreMenu } from '../ui/Menu.tsx'
import styles from './Builder.module.css'
import { exportBot, MENU_BUTTON_ID, openDialog, revealBot } from './dialog-store.ts'
import { changesOf, discardDraft, useBuilder, type Draft } from './store.ts'
import { nameOf } from './wording.ts'

function schedule(bot: string): void {
  const [{ task }, changes] = [useBuilder.getState(), changesOf(bot)]
  scheduleThis({ request: { bot, task, overrides: changes }, from: { changes } })
}

/** The end of the builder's title bar. */
export function BotActions({ bot, draft }: { bot: ShownBot; draft?: Draft }) {
  const { id, file, builtIn } = bot
  const ownState = draft?.problem ? 'Not saved' : draft ? 'Saving…' : 'Saved'
  return (
    <>
      <span className={styles.hint}>{builtIn ? (draft ? 'Built in, with your edits' : 'Built in') : ownState}</span>
      {builtIn && (
        <Button size="1" variant="soft" onClick={() => openDialog({ kind: 'copy', bot })}>
          Save as my bot…
        </Button>
      )}
      <MoreMenu id={MENU_BUTTON_ID} aria-label="More for this bot" variant="ghost" size="2">
        {builtIn ? (
          <DropdownMenu.Item disabled={!draft} onSelect={() => discardDraft(id)}>
            Discard my edits
          </DropdownMenu.Item>
        ) : (
          <>
            <DropdownMenu.Item onSelect={() => openDialog({ kind: 'rename', bot })}>Rename…</DropdownMenu.Item>
            <DropdownMenu.Item onSelect={() => openDialog({ kind: 'copy', bot })}>Duplicate…</DropdownMenu.Item>
          </>
        )}
        <DropdownMenu.Item onSelect={() => schedule(id)}>Schedule this…</DropdownMenu.Item>
        <DropdownMenu.Item onSelect={() => exportBot(id)}>Export with its tools…</DropdownMenu.Item>
        {!builtIn && (
          <>
            <DropdownMenu.Item onSelect={() => revealBot(file)}>Show its file</DropdownMenu.Item>
            <DropdownMenu.Separator />
            <DropdownMenu.Item color="red" onSelect={() => openDialog({ kind: 'delete', id, file, name: nameOf(bot) })}>
              Delete…
            </DropdownMenu.Item>
          </>
        )}
      </MoreMenu>
    </>
  )
}
