import { stat } from 'node:fs/promises'
import { clipboard, shell } from 'electron'
import type { Context } from './context.ts'
import type { Handlers } from '../ipc.ts'

export function systemHandlers({ picked }: Context): Handlers<'system'> {
  return {
    'system.pickFolder': async (_input, window) =>
      (await picked.pick(window, { title: 'Choose a folder', properties: ['openDirectory', 'createDirectory'] }))[0],
    'system.pickFiles': (_input, window) =>
      picked.pick(window, { title: 'Choose files', properties: ['openFile', 'multiSelections'] }),
    'system.admitDropped'({ paths }) {
      for (const path of paths) picked.add(path)
      return Promise.all(paths.map(async (path) => ({ path, isFolder: (await stat(path)).isDirectory() })))
    },
    'system.openLink': ({ url }) => shell.openExternal(url),
    'system.copy': ({ text }) => clipboard.writeText(text),
  }
}
