import { basename, dirname, join } from 'node:path'
import {
  app,
  dialog,
  type BrowserWindow,
  type FileFilter,
  type OpenDialogOptions,
  type SaveDialogOptions,
} from 'electron'
import { z } from 'zod'
import { BotyardError, InputError, messageOf } from '../contract/errors.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { recall, remember } from '../platform/stored-format.ts'

// Left to itself, Electron opens every dialog in Downloads.
const placeFile = () => join(app.getPath('userData'), 'last-folder.json')
const lastFolder = () => recall('windowPlace', placeFile(), z.object({ folder: z.string() }))?.folder
const keepFolderOf = (path: string) => remember('windowPlace', placeFile(), { folder: dirname(path) })

/** Empty when the user cancels. */
export async function askForPaths(window: BrowserWindow, options: OpenDialogOptions): Promise<string[]> {
  const { canceled, filePaths } = await dialog.showOpenDialog(window, { defaultPath: lastFolder(), ...options })
  if (canceled) return []
  if (filePaths[0]) keepFolderOf(filePaths[0])
  return filePaths
}

/** Nothing when the user cancels. */
export async function askWhereToSave(window: BrowserWindow, name: string, options: SaveDialogOptions) {
  const defaultPath = join(lastFolder() ?? '', name)
  const { canceled, filePath } = await dialog.showSaveDialog(window, { defaultPath, ...options })
  if (canceled) return undefined
  keepFolderOf(filePath)
  return filePath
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
  const name = `${kind}-${id}.${filter.extensions[0]}`
  const file = await askWhereToSave(window, name, { title: `Export ${kind}`, filters: [filter] })
  if (!file) return undefined
  await writeFileAtomic(file, await produce()).catch((error: unknown) => {
    throw new BotyardError('export-failed', `${file} could not be saved: ${messageOf(error)}`, 'Choose another place.')
  })
  return basename(file)
}
