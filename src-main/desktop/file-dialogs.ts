import { basename } from 'node:path'
import { dialog, type BrowserWindow, type FileFilter, type OpenDialogOptions } from 'electron'
import { BotyardError, InputError, messageOf } from '../contract/errors.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'

/** Empty when the user cancels. */
export async function askForPaths(window: BrowserWindow, options: OpenDialogOptions): Promise<string[]> {
  const { canceled, filePaths } = await dialog.showOpenDialog(window, options)
  return canceled ? [] : filePaths
}

/** The only paths that the window may name: those that the user chose or dropped since the app started. */
export class PickedPaths {
  readonly #paths = new Set<string>()

  async pick(window: BrowserWindow, options: OpenDialogOptions): Promise<string[]> {
    const paths = await askForPaths(window, options)
    for (const path of paths) this.add(path)
    return paths
  }

  /** The dropped file, or else the one that the user picks. */
  async file(window: BrowserWindow, title: string, filter: FileFilter, dropped?: string): Promise<string | undefined> {
    const path = dropped ?? (await this.pick(window, { title, properties: ['openFile'], filters: [filter] }))[0]
    if (path !== undefined) this.require(path)
    return path
  }

  add(path: string): void {
    this.#paths.add(path)
  }

  require(path: string): void {
    if (this.#paths.has(path)) return
    throw new InputError('not-picked', `${path} was not chosen in this window.`, 'Choose it again.')
  }
}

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
