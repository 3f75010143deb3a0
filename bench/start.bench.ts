import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { test } from 'vitest'
import { cliWith } from '../e2e/support/cli.ts'
import { scratchFolder } from '../e2e/support/scratch.ts'
import { electronFlags, findElectron } from '../scripts/setup/electron-runtime.js'
import { root } from '../scripts/setup/shell.js'
import { medians, report } from './figures.ts'

const EMPTY_APP = `
const { app, BrowserWindow } = require('electron')
app.setPath('userData', process.env.BOTYARD_HOME + '/empty')
app.whenReady().then(() => new BrowserWindow({ width: 1360, height: 840 }).loadURL('data:text/html,<p>Empty</p>'))`

/** Loaded into both apps. It prints once the element has been painted, and quits. */
const PROBE = `
const { app } = require('electron')
const painted = (selector) => new Promise(function look(done) {
  requestAnimationFrame(() => (document.querySelector(selector) ? setTimeout(done) : look(done)))
})
app.on('web-contents-created', (_, contents) => contents.once('dom-ready', async () => {
  await contents.executeJavaScript('(' + painted + ')(' + JSON.stringify(process.env.USABLE_WITH) + ')')
  console.log('usable')
  app.quit()
}))`

test('start to usable', async () => {
  const electron = findElectron()
  const files = scratchFolder({ 'empty.cjs': EMPTY_APP, 'probe.cjs': PROBE })
  const { home, server } = await cliWith()
  const { ELECTRON_RUN_AS_NODE, ...inherited } = process.env
  const env = { ...inherited, ...server.env, BOTYARD_HOME: home, DBUS_SESSION_BUS_ADDRESS: `unix:path=${files}/none` }

  async function untilUsable(app: string, USABLE_WITH: string) {
    const start = performance.now()
    const child = spawn(electron, ['-r', join(files, 'probe.cjs'), app, ...electronFlags], {
      env: { ...env, USABLE_WITH },
      stdio: ['ignore', 'pipe', 'ignore'],
    })
    await once(child.stdout, 'data')
    const elapsed = performance.now() - start
    await once(child, 'close')
    return elapsed
  }
  const { baseline, value } = await medians(11, {
    baseline: () => untilUsable(join(files, 'empty.cjs'), 'p'),
    value: () => untilUsable(root, '[aria-label="Add forms"] button'),
  })
  report({ name: 'Start to usable, against an empty window', value, baseline, atMost: 1.5 })
})
