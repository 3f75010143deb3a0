import { Text, TextArea } from '@radix-ui/themes'
import { call } from '../../ipc/client.ts'
import { refresh } from '../../ipc/queries.ts'
import { ProblemNote } from '../../ui/ProblemNote.tsx'
import { botsQuery } from '../../workspace/queries.ts'
import type { BotDialog } from '../dialog-store.ts'
import { discardDraft, saveDrafts, selectBot } from '../store.ts'
import { BotActionDialog } from './BotActionDialog.tsx'
import { ImportDialog } from './ImportDialog.tsx'
import { CopyDialog, NewBotDialog, RenameDialog } from './NameDialogs.tsx'
import { NotesDialog } from './NotesDialog.tsx'

export function BotDialogs({ dialog }: { dialog: BotDialog }) {
  switch (dialog.kind) {
    case 'new':
      return <NewBotDialog />
    case 'copy':
      return <CopyDialog bot={dialog.bot} />
    case 'rename':
      return <RenameDialog bot={dialog.bot} />
    case 'delete':
      return <DeleteDialog {...dialog} />
    case 'import':
      return <ImportDialog preview={dialog.preview} />
    case 'notes':
      return <NotesDialog {...dialog} />
    case 'prompt':
      return (
        <BotActionDialog title="Whole prompt" description="All that the model is told before your task." width="720px">
          <TextArea aria-label="Prompt" readOnly size="1" value={dialog.text} style={{ height: '55vh' }} />
        </BotActionDialog>
      )
    case 'exported':
      return <ExportedDialog {...dialog} />
    case 'failed':
      return (
        <BotActionDialog title={dialog.title}>
          <ProblemNote problem={dialog.problem} />
        </BotActionDialog>
      )
  }
}

function ExportedDialog({ path, leftOut }: { path: string; leftOut: string[] }) {
  return (
    <BotActionDialog title="Exported" description={`The bot and its tools are in ${path}. Your saved keys are not.`}>
      {leftOut.length > 0 && (
        <Text as="div">
          These belong to this computer, so they were left out:
          <ul style={{ margin: 'var(--space-1) 0 0', paddingLeft: 'var(--space-5)' }}>
            {leftOut.map((item, index) => (
              <li key={index}>{item}</li>
            ))}
          </ul>
        </Text>
      )}
    </BotActionDialog>
  )
}

function DeleteDialog({ id, name, file }: { id: string; name: string; file: string }) {
  async function run() {
    await saveDrafts()
    await call('bots.delete', { file })
    discardDraft(id)
    await refresh(botsQuery)
    selectBot(undefined)
  }

  return (
    <BotActionDialog
      isAlert
      title={`Delete “${name}”?`}
      description="Its file moves to the trash folder in your workspace. Its tools and past runs stay."
      action={{ label: 'Delete', isDestructive: true, run }}
    />
  )
}
