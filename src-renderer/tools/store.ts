import { QueryObserver } from '@tanstack/react-query'
import { create } from 'zustand'
import type { Problem } from '../../src-main/contract/errors.ts'
import type { AddedTool, ToolEntry } from '../../src-main/contract/workbench.ts'
import { call, problemOf } from '../ipc/client.ts'
import { queryClient, refresh, sharedQuery } from '../ipc/queries.ts'
import { baseName } from '../ui/format.ts'
import { createSessionStore } from '../ui/stores.ts'
import { setDraft, useDrafts, type Draft } from './drafts.ts'

export type View = 'form' | 'yaml' | 'prompt'
export type Test = 'verify' | 'try'

export const toolEntriesQuery = sharedQuery('tools.entries', ['tools', 'bots'])

export const useToolView = createSessionStore<{ file?: string; view: View; test: Test; testsOpen: boolean }>('tools', {
  view: 'form',
  test: 'verify',
  testsOpen: false,
})

/** How the last action went. */
export const useOutcome = create<{ problem?: Problem; notes?: string[] }>(() => ({}))

// A draft that the file has caught up with is no longer unsaved.
new QueryObserver(queryClient, toolEntriesQuery).subscribe(({ data = [] }) => {
  for (const { file, text } of data) if (useDrafts.getState()[file]?.text === text) setDraft(file)
})

/** A tool as the screen shows it. `saved` is absent when its file has gone or cannot be read. */
export interface OpenTool extends Omit<ToolEntry, 'text'> {
  text: string
  saved?: string
  draft?: Draft
  isGone: boolean
}

/** A draft stays in the list when another program deletes its file. */
export function openTools(entries: ToolEntry[], drafts: Record<string, Draft>): OpenTool[] {
  const gone = Object.keys(drafts)
    .filter((file) => !entries.some((entry) => entry.file === file))
    .map((file): ToolEntry => ({ file, builtIn: false, name: baseName(file), usedBy: [] }))
  return [...gone, ...entries].map((entry) => {
    const draft = drafts[entry.file]
    return { ...entry, saved: entry.text, text: draft?.text ?? entry.text ?? '', draft, isGone: gone.includes(entry) }
  })
}

const entryOf = (file: string) =>
  queryClient.getQueryData(toolEntriesQuery.queryKey)?.find((entry) => entry.file === file)

export function textOf(file: string): string | undefined {
  return useDrafts.getState()[file]?.text ?? entryOf(file)?.text
}

export const isVerified = ({ verified, text }: OpenTool) => verified?.text === text

export function select({ file, problem }: Pick<ToolEntry, 'file' | 'problem'>): void {
  useOutcome.setState({}, true)
  useToolView.setState(problem ? { file, view: 'yaml' } : { file })
}

export function edit({ file, draft, saved = '' }: OpenTool, text: string): void {
  setDraft(file, { text, basedOn: draft?.basedOn ?? saved })
}

/** Shows a failure at the top of the screen. */
export function runOrShowError(action: () => Promise<unknown>): void {
  useOutcome.setState({}, true)
  action().catch((error: unknown) => useOutcome.setState({ problem: problemOf(error) }))
}

export async function showAdded(added: AddedTool | undefined): Promise<void> {
  if (!added) return
  await refresh(toolEntriesQuery)
  select(entryOf(added.file) ?? added)
  useOutcome.setState({ notes: added.notes })
}

export async function importTool(dropped?: string): Promise<void> {
  await showAdded(await call('tools.import', { dropped }))
}

export async function save(file: string): Promise<void> {
  const draft = useDrafts.getState()[file]
  if (!draft) return
  try {
    await call('tools.save', { file, ...draft })
    const { text } = draft
    const typedSince = useDrafts.getState()[file]?.text ?? text
    // The saved text takes the draft's place at once, so the old one never flashes by.
    queryClient.setQueryData(toolEntriesQuery.queryKey, (entries) =>
      entries?.map((entry) => (entry.file === file ? { ...entry, text } : entry)),
    )
    setDraft(file, { text: typedSince, basedOn: text })
  } finally {
    await refresh(toolEntriesQuery)
  }
}
