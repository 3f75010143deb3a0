import { _electron, expect, test as base, type ElectronApplication, type Page } from 'playwright/test'
import { electronFlags, findElectron } from '../../scripts/setup/electron-runtime.js'
import { root } from '../../scripts/setup/shell.js'
import { keepResults } from './keep-results.ts'
import { startModelServer, type ModelServer, type Script } from './model-server.ts'
import { answerQuestions, chooseMenuItem } from './native.ts'
import { createTestWorkspace, variablesFor, type TestWorkspace } from './test-workspace.ts'

export { expect }

/** For a wait that may include building the sandbox image or installing a tool. */
export const WHILE_PREPARING = { timeout: 300_000 }

export interface Launched {
  app: ElectronApplication
  page: Page
  model: ModelServer
}

/** `launch(script)` opens the built app on `workspace`, with every provider pointed at the scripted model. */
export const test = base.extend<{
  /** A screen to go to from Forms, where the app opens. Set it with `test.use`. */
  startOn: string | undefined
  workspace: TestWorkspace
  launch: (script?: Script, env?: object) => Promise<Launched>
}>({
  startOn: [undefined, { option: true }],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async workspace({}, use) {
    base.skip(process.env.BOTYARD_TEST_SKIP_WINDOW === '1', 'needs a display and Electron')
    const workspace = await createTestWorkspace()
    await use(workspace)
    await workspace.remove()
  },

  async launch({ workspace, startOn }, use, testInfo) {
    const opened: Launched[] = []
    const pageErrors: Error[] = []
    await use(async (script = () => ({ text: 'Nothing to do.' }), overrides = {}) => {
      const model = await startModelServer(script)
      const { ELECTRON_RUN_AS_NODE, ...env } = process.env
      const app = await _electron.launch({
        executablePath: (process.env.BOTYARD_TEST_ELECTRON ??= findElectron()),
        args: [root, ...electronFlags],
        env: { ...env, ...model.env, ...variablesFor(workspace.home), ...overrides },
      })
      keepResults(app)
      const page = await app.firstWindow()
      page.on('pageerror', (error) => pageErrors.push(error))
      // The app asks about unsaved work itself, and Playwright would otherwise answer first.
      page.on('dialog', () => {})
      opened.push({ app, page, model })
      await page.getByRole('navigation').waitFor()
      // By the menu, which leaves the focus where a start leaves it.
      if (startOn) await chooseMenuItem(app, startOn)
      if (startOn) await page.getByRole('heading', { name: startOn, exact: true }).waitFor()
      return { app, page, model }
    })
    for (const { app, page, model } of opened) {
      if (testInfo.status !== 'passed' && !page.isClosed())
        await page.screenshot({ path: testInfo.outputPath('end.png') }).catch(() => {})
      // It may have been quit by the test, and otherwise may ask about runs that are going.
      await answerQuestions(app, 'yes').catch(() => {})
      await app.close()
      await model.close()
    }
    expect(pageErrors).toEqual([])
  },
})

export function needsDocker() {
  test.skip(process.env.BOTYARD_TEST_SKIP_DOCKER === '1', 'needs Docker')
}

export function openScreen(page: Page, name: string) {
  return page.getByRole('navigation').getByRole('button', { name, exact: true }).click()
}

/** A click on a menu's button is lost while the menu fades out. */
export function untilMenuIsGone(page: Page) {
  return expect(page.locator('[role=menu]')).toHaveCount(0)
}
