import { app, Menu, nativeImage, Tray, type NativeImage } from 'electron'
import { showWindow } from './window.ts'

/** The left half of a bot's face. */
const HALF = [
  '        ',
  '       #',
  '       #',
  '       #',
  '   #####',
  '  ######',
  '  ######',
  '####  ##',
  '####  ##',
  '########',
  '  ######',
  '  ###   ',
  '  ######',
  '   #####',
  '        ',
  '        ',
]
/** Blue, green, red and alpha of a colour that shows on light and dark panels. */
const INK = [0xf0, 0x7a, 0x5b, 0xff]

function icon(): NativeImage {
  const rows = HALF.map((half) => [...half, ...[...half].reverse()])
  const doubled = rows.flatMap((row) => [row, row]).flatMap((row) => row.flatMap((dot) => [dot, dot]))
  const bytes = Buffer.from(doubled.flatMap((dot) => (dot === '#' ? INK : [0, 0, 0, 0])))
  const image = nativeImage.createFromBitmap(bytes, { width: 32, height: 32, scaleFactor: 2 })
  image.setTemplateImage(true)
  return image
}

/** It stays until the app quits: destroying a tray that is still being set up can crash Electron on Linux. */
export function openTray(): Tray {
  const tray = new Tray(icon())
  tray.setToolTip('Botyard')
  tray.setContextMenu(
    Menu.buildFromTemplate([
      { label: 'Open Botyard', click: () => void showWindow() },
      { label: 'Quit', click: () => app.quit() },
    ]),
  )
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => void showWindow())
  return tray
}
