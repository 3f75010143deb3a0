import type { ImportPreview, Note, ShownBot } from '../../src-main/contract/bot.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import { call, problemOf } from '../ipc/client.ts'
import { createDialogStore } from '../ui/stores.ts'
import { changesOf, saveDrafts } from './store.ts'

export type BotDialog =
  | { kind: 'new' }
  | { kind: 'copy' | 'rename'; bot: ShownBot }
  | { kind: 'delete'; id: string; name: string; file: string }
  | { kind: 'import'; preview: ImportPreview }
  | { kind: 'notes'; bot: ShownBot; notes: Note[] }
  | { kind: 'prompt'; text: string }
  | { kind: 'exported'; path: string; leftOut: string[] }
  | { kind: 'failed'; title: string; problem: Problem }

export const MENU_BUTTON_ID = 'bot-menu'

export const { useDialog, openDialog, closeDialog, closeProps } = createDialogStore<BotDialog>(MENU_BUTTON_ID)

/** For work that starts from a menu or a drop, and so has no place of its own to show a failure. */
export function runOrShowError(title: string, work: () => Promise<unknown>): void {
  work().catch((error: unknown) => openDialog({ kind: 'failed', title, problem: problemOf(error) }))
}

export function importBot(dropped?: () => Promise<string | undefined>): void {
  runOrShowError('This file cannot be imported', async () => {
    const preview = await call('bots.previewImport', { path: await dropped?.() })
    if (preview) openDialog({ kind: 'import', preview })
  })
}

export function exportBot(id: string): void {
  runOrShowError('The bot was not exported', async () => {
    await saveDrafts()
    const exported = await call('bots.export', { bot: id, changes: changesOf(id) })
    if (exported) openDialog({ kind: 'exported', ...exported })
  })
}

export function revealBot(file: string): void {
  runOrShowError('The file cannot be shown', () => call('bots.reveal', { file }))
}
