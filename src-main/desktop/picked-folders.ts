import { dialog, type BrowserWindow } from 'electron'
import { InputError } from '../contract/errors.ts'

/** The only folders that the window may name: those that the user chose in a native dialog since the app started. */
export class PickedFolders {
  readonly #folders = new Set<string>()

  async pick(window: BrowserWindow): Promise<string | undefined> {
    const { canceled, filePaths } = await dialog.showOpenDialog(window, {
      title: 'Choose a folder for the bot',
      properties: ['openDirectory', 'createDirectory'],
    })
    const folder = canceled ? undefined : filePaths[0]
    if (folder) this.#folders.add(folder)
    return folder
  }

  require(folder: string): void {
    if (this.#folders.has(folder)) return
    throw new InputError('folder-not-picked', `${folder} was not chosen in this window.`, 'Choose the folder again.')
  }
}
