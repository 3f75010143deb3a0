import { opendir } from 'node:fs/promises'
import { join } from 'node:path'
import { matchesAny } from '../common/names.ts'
import { MAX_ITEMS, type BatchChoices, type BatchSetup } from '../contract/batches.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { withOverrides } from '../runs/requests.ts'

const PLACEHOLDER = '{item}'

/** The names directly in the folder, in the order of a file manager. Hidden ones and links are left out. */
export async function listItems(folder: string, { each, match = [] }: BatchChoices): Promise<string[]> {
  const noun = each === 'file' ? 'files' : 'subfolders'
  const entries = await opendir(folder, { bufferSize: 512 }).catch((error: unknown) => {
    throw new InputError('unreadable-folder', `${folder} cannot be read: ${messageOf(error)}`, 'Check its permissions.')
  })
  const names: string[] = []
  for await (const entry of entries) {
    const { name } = entry
    if (name.startsWith('.') || !(each === 'file' ? entry.isFile() : entry.isDirectory())) continue
    if (match.length > 0 && !matchesAny(match, name)) continue
    if (names.push(name) <= MAX_ITEMS) continue
    const message = `${folder} has more than ${MAX_ITEMS.toLocaleString('en-US')} ${noun}, which is the most for one batch.`
    throw new InputError('too-many-items', message, 'Split the folder, or take some of it with a pattern (--match).')
  }
  if (names.length > 0) return names.sort(new Intl.Collator('en', { numeric: true }).compare)
  const message = `${folder} has no ${noun}${match.length > 0 ? ` that match ${match.join(' or ')}` : ''}.`
  throw new InputError('no-items', message, 'Only what lies directly in it counts, without hidden names and links.')
}

export function itemRequest(batch: string, { request, each, folder }: BatchSetup, name: string): RunRequest {
  const task = request.task.replaceAll(PLACEHOLDER, () => name)
  if (each === 'folder') return withOverrides({ ...request, batch, task }, { folder: join(folder, name) })
  const named = request.task.includes(PLACEHOLDER) ? task : `${task}\n\nThe file: ${name}`
  return withOverrides({ ...request, batch, task: named, onlyFile: name }, { folder })
}
