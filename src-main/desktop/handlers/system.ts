import { shell } from 'electron'
import type { Handlers } from '../ipc.ts'
import type { PickedFolders } from '../picked-folders.ts'

export function systemHandlers(folders: PickedFolders): Handlers<'system'> {
  return {
    'system.pickFolder': (_input, window) => folders.pick(window),
    'system.openLink': ({ url }) => shell.openExternal(url),
  }
}
