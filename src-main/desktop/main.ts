import { join } from 'node:path'
import { app, dialog } from 'electron'
import { toProblem } from '../contract/errors.ts'
import { openEngine } from '../engine.ts'
import { ownProcess } from '../extensions/leftovers.ts'
import { startHelpersWith } from '../platform/helper-process.ts'
import { adoptLoginShell } from '../platform/login-shell.ts'
import { folded } from '../platform/spellings.ts'
import { lockDown, registerAppScheme, serveApp } from './app-protocol.ts'
import { approveInPage } from './approvals.ts'
import { Background } from './background.ts'
import { createHandlers } from './handlers/index.ts'
import { push, registerIpc } from './ipc.ts'
import { BACKGROUND_FLAG, isBackgroundStart } from './login-item.ts'
import { installMenu } from './menu.ts'
import { manageQuitting } from './quitting.ts'
import { startUtilityProcess } from './utility-process.ts'
import { showWindow } from './window.ts'

/** Until about then, the first screen needs the processor more than extensions do. */
const FIRST_PAINT_MS = 500
/** As in electron-builder.yml. */
const APP_ID = 'app.botyard.desktop'

async function start(): Promise<void> {
  ownProcess()
  startHelpersWith(startUtilityProcess)
  const engine = openEngine()
  // Electron takes these only before it is ready. The lock is in the data folder, so there is one for each workspace.
  // On macOS its own choice, `Botyard`, is the workspace `botyard` itself.
  const { home } = engine.workspace
  if (process.env.BOTYARD_HOME || folded(app.getPath('userData')) === folded(home))
    app.setPath('userData', join(home, 'window'))
  if (!app.requestSingleInstanceLock()) return app.exit()
  // Windows shows notifications only under the id that the installer gave the shortcut.
  if (process.platform === 'win32' && app.isPackaged) app.setAppUserModelId(APP_ID)
  registerAppScheme()
  const background = new Background(engine)
  manageQuitting(engine, background, exitWith('Botyard could not clean up'))

  await app.whenReady()
  lockDown()
  serveApp()
  registerIpc(createHandlers(engine, background))
  engine.runs.on('update', (update) => push('runs.update', update))
  installMenu(home)
  // Settings tells of a mistake in the config, and extensions start once that is corrected.
  const startExtensions = () =>
    void engine
      .extensions()
      .then((extensions) => extensions.start('daemon', approveInPage))
      .catch(() => {})
  if (isBackgroundStart()) {
    background.startWithoutWindow()
    startExtensions()
  } else {
    showWindow().webContents.once('did-stop-loading', () => {
      void background.start()
      setTimeout(() => background.isStopped || startExtensions(), FIRST_PAINT_MS)
    })
  }
  app.on('activate', showWindow).on('second-instance', (_event, argv) => {
    if (!argv.includes(BACKGROUND_FLAG)) showWindow()
  })

  // A terminal sets TERM, and has read the profile already.
  if (!process.env.TERM) adoptLoginShell()
  engine.workspace.keepsLastGoodConfig = true
  void engine.runs.recover()
  await engine.workspace.watch((area) => {
    push('workspace.changed', { area })
    if (area === 'config') void background.followConfig()
  })
}

function exitWith(title: string): (error: unknown) => void {
  return (error) => {
    const { message, hint } = toProblem(error)
    dialog.showErrorBox(title, hint ? `${message}\n\n${hint}` : message)
    app.exit(1)
  }
}

// Not awaited: Electron becomes ready only after this module has finished loading.
start().catch(exitWith('Botyard could not start'))
