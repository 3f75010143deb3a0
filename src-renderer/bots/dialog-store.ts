import { create } from 'zustand'
import type { ImportPreview, Note, ShownBot } from '../../src-main/contract/bot.ts'
import type { Problem } from '../../src-main/contract/errors.ts'
import { call, problemOf } from '../ipc/client.ts'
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

export const useBotDialog = create<{ dialog?: BotDialog }>(() => ({}))

export const MENU_BUTTON_ID = 'bot-menu'
let opener: Element | null = null

export function openDialog(dialog: BotDialog): void {
  if (!useBotDialog.getState().dialog) opener = document.activeElement
  useBotDialog.setState({ dialog })
}

export function closeDialog(): void {
  useBotDialog.setState({ dialog: undefined })
}

/** What opened the dialog may be gone, as a menu item is. */
export function returnFocus(event: Event): void {
  event.preventDefault()
  const isThere = opener instanceof HTMLElement && opener.isConnected && opener !== document.body
  ;(isThere ? (opener as HTMLElement) : document.getElementById(MENU_BUTTON_ID))?.focus()
}

/** For work that starts from a menu or a drop, and so has no place of its own to show a failure. */
export function attempt(title: string, work: () => Promise<unknown>): void {
  work().catch((error: unknown) => openDialog({ kind: 'failed', title, problem: problemOf(error) }))
}

export function importBot(dropped?: () => Promise<string | undefined>): void {
  attempt('This file cannot be imported', async () => {
    const preview = await call('bots.previewImport', { path: await dropped?.() })
    if (preview) openDialog({ kind: 'import', preview })
  })
}

export function exportBot(id: string): void {
  attempt('The bot was not exported', async () => {
    await saveDrafts()
    const exported = await call('bots.export', { bot: id, changes: changesOf(id) })
    if (exported) openDialog({ kind: 'exported', ...exported })
  })
}

export function revealBot(file: string): void {
  attempt('The file cannot be shown', () => call('bots.reveal', { file }))
}
