import { dialog, type BrowserWindow, type OpenDialogOptions } from 'electron'
import { InputError } from '../contract/errors.ts'

/** The only paths that the window may name: those that the user chose or dropped since the app started. */
export class PickedPaths {
  readonly #paths = new Set<string>()

  /** Empty when the user cancels. */
  async pick(window: BrowserWindow, options: OpenDialogOptions): Promise<string[]> {
    const { canceled, filePaths } = await dialog.showOpenDialog(window, options)
    const paths = canceled ? [] : filePaths
    for (const path of paths) this.add(path)
    return paths
  }

  add(path: string): void {
    this.#paths.add(path)
  }

  require(path: string): void {
    if (this.#paths.has(path)) return
    throw new InputError('not-picked', `${path} was not chosen in this window.`, 'Choose it again.')
  }
}
