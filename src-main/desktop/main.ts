import { join } from 'node:path'
import { app, dialog } from 'electron'
import { toProblem } from '../contract/errors.ts'
import { openEngine, type Engine } from '../engine.ts'
import { registerAppScheme, serveApp } from './app-protocol.ts'
import { createHandlers } from './handlers/index.ts'
import { push, registerIpc } from './ipc.ts'
import { lockDown } from './lock-down.ts'
import { installMenu } from './menu.ts'
import { showWindow } from './window.ts'

async function start(): Promise<void> {
  const engine = openEngine()
  // Electron takes these two only before it is ready.
  if (process.env.BOTYARD_HOME) app.setPath('userData', join(engine.workspace.home, 'window'))
  registerAppScheme()
  closeBeforeQuitting(engine)

  await app.whenReady()
  lockDown()
  serveApp()
  registerIpc(createHandlers(engine))
  engine.runs.subscribe((update) => push('runs.update', update))
  installMenu(engine.workspace.home)
  void engine.recover()
  showWindow()
  void engine.workspace.watch((area) => push('workspace.changed', { area }))

  app.on('activate', showWindow)
  app.on('window-all-closed', () => {
    if (process.platform !== 'darwin') app.quit()
  })
}

/** Quitting waits until every run has stopped and its container is gone. */
function closeBeforeQuitting(engine: Engine): void {
  let closing: Promise<void> | undefined
  app.on('will-quit', (event) => {
    event.preventDefault()
    closing ??= engine.close().then(() => app.exit(), exitWith('Botyard could not clean up'))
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
