import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { cp, mkdtemp, realpath, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium, type Page } from 'playwright/test'
import { electronFlags } from '../../scripts/setup/electron-runtime.js'
import { root } from '../../scripts/setup/shell.js'
import { startModelServer, type Script } from '../support/model-server.ts'
import { variablesFor } from '../support/test-workspace.ts'
import { expect, test as base } from '../support/window.ts'

const arch = process.arch === 'x64' ? '' : `-${process.arch}`
const [BUILT, PROGRAM] = {
  linux: [`linux${arch}-unpacked`, 'botyard'],
  darwin: [`mac${arch}`, 'Botyard.app/Contents/MacOS/Botyard'],
  win32: [`win${arch}-unpacked`, 'Botyard.exe'],
}[process.platform]

interface Opened {
  page: Page
  quit: () => Promise<void>
}

/** The fuses refuse Node's inspector, so `open` reaches only the page, and no native dialog can be answered. */
export const test = base.extend<{ open: (script?: Script, env?: object) => Promise<Opened> }, { program: string }>({
  program: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      // Away from the clone, whose node_modules would supply whatever the package lacks.
      const folder = await realpath(await mkdtemp(join(tmpdir(), 'botyard app é-')))
      const built = process.env.BOTYARD_TEST_APP ?? join(root, 'out', 'packages', BUILT)
      await cp(built, folder, { recursive: true, verbatimSymlinks: true })
      await use(join(folder, PROGRAM))
      await rm(folder, { recursive: true, maxRetries: 5 })
    },
    { scope: 'worker' },
  ],

  async open({ program, workspace }, use, testInfo) {
    const cleanUps = []
    const pageErrors: Error[] = []
    await use(async (script = () => ({ text: 'Nothing to do.' }), overrides = {}) => {
      const model = await startModelServer(script)
      const { NODE_PATH, ...env } = process.env
      const child = spawn(program, ['--remote-debugging-port=0', ...electronFlags], {
        cwd: workspace.home,
        env: { ...env, ...model.env, ...variablesFor(workspace.home), ...overrides },
        stdio: ['ignore', 'ignore', 'pipe'],
      })
      // Not 'exit': Chromium's network process outlives the app, and saves its state in the workspace as it ends.
      const ended = once(child, 'close')
      async function quit() {
        child.kill()
        // It may be asking about a run that a failed test left going.
        const timer = setTimeout(() => child.kill('SIGKILL'), 60_000)
        await ended.finally(() => clearTimeout(timer))
      }
      cleanUps.unshift(quit, model.close)

      const [context] = (await chromium.connectOverCDP(await debuggingAddress(child))).contexts()
      const page = context.pages()[0] ?? (await context.waitForEvent('page'))
      page.on('pageerror', (error) => pageErrors.push(error))
      cleanUps.unshift(async () => {
        if (testInfo.status !== 'passed')
          await page.screenshot({ path: testInfo.outputPath('end.png') }).catch(() => {})
      })
      await page.getByRole('navigation').waitFor()
      return { page, quit }
    })
    for (const cleanUp of cleanUps) await cleanUp()
    expect(pageErrors).toEqual([])
  },
})

function debuggingAddress(child: ChildProcess) {
  return new Promise<string>((resolve, reject) => {
    let said = ''
    child.stderr.on('data', (text) => {
      const [, address] = /DevTools listening on (\S+)\s/.exec((said += text)) ?? []
      if (address) resolve(address)
    })
    child.on('exit', () => reject(new Error(`The app ended as it started:\n${said}`)))
  })
}
