import { basename } from 'node:path'
import { dialog, type BrowserWindow } from 'electron'
import { BotyardError, messageOf } from '../../contract/errors.ts'
import { writeFileAtomic } from '../../platform/atomic-write.ts'

const FILTERS = {
  markdown: { name: 'Markdown', extensions: ['md'] },
  json: { name: 'JSON', extensions: ['json'] },
  csv: { name: 'CSV', extensions: ['csv'] },
}

/** Asks where to. Resolves to the file's name, or to nothing when the user cancels. */
export async function exportText(
  window: BrowserWindow,
  { kind, id, format }: { kind: 'run' | 'batch'; id: string; format: keyof typeof FILTERS },
  produce: () => Promise<string>,
): Promise<string | undefined> {
  const filter = FILTERS[format]
  const options = { title: `Export ${kind}`, defaultPath: `${kind}-${id}.${filter.extensions[0]}`, filters: [filter] }
  const { canceled, filePath: file } = await dialog.showSaveDialog(window, options)
  if (canceled) return undefined
  await writeFileAtomic(file, await produce()).catch((error: unknown) => {
    throw new BotyardError('export-failed', `${file} could not be saved: ${messageOf(error)}`, 'Choose another place.')
  })
  return basename(file)
}
