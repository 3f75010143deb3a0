import { Bot as BotIcon, CircleAlert, Import, MessageSquareText, Plus } from 'lucide-react'
import { Box } from '@radix-ui/themes'
import { lazy, Suspense } from 'react'
import { useQuery } from '@tanstack/react-query'
import { withChanges } from '../../src-main/common/bot-settings.ts'
import { kindOf } from '../../src-main/common/sandbox-kinds.ts'
import type { ShownBot } from '../../src-main/contract/bot.ts'
import type { BrokenFile } from '../../src-main/contract/errors.ts'
import { useMenuCommand } from '../app/menu.ts'
import { admitDropped } from '../ipc/client.ts'
import { ListPane, ListRow } from '../ui/Pane.tsx'
import { ProblemNote } from '../ui/ProblemNote.tsx'
import { GhostIconButton } from '../ui/buttons.tsx'
import { baseName } from '../ui/format.ts'
import { useDrop } from '../ui/use-drop.ts'
import { botsQuery } from '../workspace/queries.ts'
import { AskPane } from './AskPane.tsx'
import { BrokenBot } from './BrokenBot.tsx'
import styles from './Builder.module.css'
import { Builder } from './Builder.tsx'
import { importBot, openDialog, useDialog } from './dialog-store.ts'
import { botDefaultsQuery, draftIn, selectBot, useBuilder, type Draft } from './store.ts'
import { nameOf, rankOf } from './wording.ts'

const BotDialogs = lazy(async () => ({ default: (await import('./dialogs/BotDialogs.tsx')).BotDialogs }))

type Entry = { id: string } & ({ bot: ShownBot; broken?: undefined } | { bot?: undefined; broken: BrokenFile })

/** A broken file hides a built-in of its name, as it does in a run. Unsaved typing hides both. */
function entriesOf(items: ShownBot[], broken: BrokenFile[], drafts: Draft[]): Entry[] {
  const entries = new Map<string, Entry>(items.map((bot) => [bot.id, { id: bot.id, bot }]))
  for (const file of broken) {
    const id = baseName(file.file).replace(/\.md$/i, '')
    entries.set(id, { id, broken: file })
  }
  for (const { bot } of drafts) {
    if (!bot.builtIn && entries.get(bot.id)?.bot?.builtIn !== false) entries.set(bot.id, { id: bot.id, bot })
  }
  return [...entries.values()].sort((a, b) => rankOf(a.bot) - rankOf(b.bot) || a.id.localeCompare(b.id))
}

export function BotsScreen() {
  const { data: listing, error } = useQuery(botsQuery)
  const drafts = useBuilder((builder) => builder.drafts)
  const selected = useBuilder((builder) => builder.selected)
  const defaultSandbox = useQuery(botDefaultsQuery).data?.sandbox
  const dialog = useDialog()

  const entries = listing ? entriesOf(listing.items, listing.broken, Object.values(drafts)) : []
  const own = entries.filter(({ bot }) => !bot?.builtIn)
  const builtIn = entries.filter(({ bot }) => bot?.builtIn)
  const chosen = entries.find(({ id }) => id === selected)
  const draft = chosen && draftIn(drafts, chosen.id)

  useMenuCommand('new-bot', () => openDialog({ kind: 'new' }))
  useMenuCommand('import-bot', () => importBot())
  const drop = useDrop((files) => importBot(async () => (await admitDropped(files))[0]?.path))

  function asideOf({ id, bot }: Entry): string | undefined {
    const draft = draftIn(drafts, id)
    if (draft?.problem) return 'Not saved'
    const sandbox = bot && (withChanges(bot, draft?.changes ?? {}).settings.sandbox ?? defaultSandbox)
    return kindOf(sandbox).hasNoSandbox ? 'No sandbox' : undefined
  }

  const row = (entry: Entry) => (
    <ListRow
      key={entry.id}
      icon={entry.bot ? <BotIcon /> : <CircleAlert color="var(--red-11)" />}
      title={entry.bot ? nameOf(entry.bot) : baseName(entry.broken.file)}
      detail={entry.bot ? entry.bot.settings.description : 'Cannot be used'}
      aside={asideOf(entry)}
      selected={entry === chosen}
      onSelect={() => selectBot(entry.id)}
    />
  )

  return (
    <>
      <div className={styles.list} {...drop}>
        <ListPane title="Bots" actions={<ListActions />}>
          <ListRow
            icon={<MessageSquareText />}
            title="Ask"
            detail="Say what you want done"
            selected={!chosen}
            onSelect={() => selectBot(undefined)}
          />
          <li className={styles.group}>Yours</li>
          {own.map(row)}
          {listing && own.length === 0 && <li className={styles.none}>None yet. Make one with +, or try one below.</li>}
          <li className={styles.group}>Built in</li>
          {builtIn.map(row)}
        </ListPane>
      </div>
      {!chosen && listing && <AskPane bots={[...own, ...builtIn].flatMap(({ bot }) => bot ?? [])} />}
      {chosen?.bot && <Builder key={chosen.id} saved={chosen.bot} draft={draft} />}
      {chosen?.broken && <BrokenBot id={chosen.id} broken={chosen.broken} />}
      {error && !listing && (
        <Box p="5">
          <ProblemNote title="The bots cannot be listed" problem={error} />
        </Box>
      )}
      <Suspense>{dialog && <BotDialogs dialog={dialog} />}</Suspense>
    </>
  )
}

function ListActions() {
  return (
    <>
      <GhostIconButton label="Import a bot" onClick={() => importBot()} size="2">
        <Import />
      </GhostIconButton>
      <GhostIconButton label="New bot" onClick={() => openDialog({ kind: 'new' })} size="2">
        <Plus />
      </GhostIconButton>
    </>
  )
}
