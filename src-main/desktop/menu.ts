import { BrowserWindow, Menu, shell, type MenuItemConstructorOptions } from 'electron'
import type { IpcPushes } from '../contract/ipc.ts'
import { screenNames } from '../contract/ipc/system.ts'
import { push } from './ipc.ts'
import { showWindow } from './window.ts'

const isMac = process.platform === 'darwin'
const separator: MenuItemConstructorOptions = { type: 'separator' }

function item(label: string, keys: string, message: IpcPushes['system.menu']): MenuItemConstructorOptions {
  const click = () => {
    const send = () => push('system.menu', message)
    // On macOS the menu outlives the window.
    if (BrowserWindow.getAllWindows().length > 0) send()
    else showWindow().webContents.once('did-finish-load', send)
  }
  return { label, click, accelerator: keys ? `CmdOrCtrl+${keys}` : undefined }
}

export function installMenu(home: string): void {
  const file = [
    item('Add Forms…', 'O', { screen: 'Forms', command: 'add-forms' }),
    item('Add a Folder of Forms…', '', { screen: 'Forms', command: 'add-form-folder' }),
    separator,
    item('New Bot', 'N', { screen: 'Bots', command: 'new-bot' }),
    item('New Tool', 'Shift+N', { screen: 'Tools', command: 'new-tool' }),
    separator,
    item('Import Bot…', 'I', { screen: 'Bots', command: 'import-bot' }),
    item('Import Tool…', 'Shift+O', { screen: 'Tools', command: 'import-tool' }),
    separator,
    item('Save', 'S', { command: 'save' }),
    { label: 'Show Workspace Folder', click: () => void shell.openPath(home) },
    separator,
    { role: isMac ? 'close' : 'quit' } as const,
  ]
  const roles = (...names: MenuItemConstructorOptions['role'][]) => names.map((role) => ({ role }))
  const edit = [
    ...roles('undo', 'redo'),
    separator,
    ...roles('cut', 'copy', 'paste', 'selectAll'),
    separator,
    item('Find', 'F', { command: 'find' }),
  ]
  const view = [
    ...screenNames.map((screen, index) => item(screen, screen === 'Settings' ? ',' : String(index + 1), { screen })),
    separator,
    ...roles('reload', 'resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen'),
  ]
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? roles('appMenu') : []),
      { label: '&File', submenu: file },
      { label: '&Edit', submenu: edit },
      { label: '&View', submenu: view },
      { label: '&Run', submenu: [item('Stop', '.', { command: 'stop' })] },
      { role: 'windowMenu' },
      { role: 'help', submenu: [item('Getting Started', '', { command: 'first-run' })] },
    ]),
  )
}
