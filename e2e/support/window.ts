import { _electron, expect, test as base, type ElectronApplication, type Page, type TestInfo } from 'playwright/test'
import { electronFlags, findElectron } from '../../scripts/setup/electron-runtime.js'
import { root } from '../../scripts/setup/shell.js'
import { displayFlags, ensureDisplay } from './display.ts'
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

const skipsWindow = process.env.BOTYARD_TEST_SKIP_WINDOW === '1'
const idle: Script = () => ({ text: 'Nothing to do.' })

/** Opens the built app on `workspace`, with every provider pointed at the scripted model. */
async function openApp(workspace: TestWorkspace, script = idle, overrides = {}) {
  const model = await startModelServer(script)
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  const app = await _electron.launch({
    executablePath: (process.env.BOTYARD_TEST_ELECTRON ??= findElectron()),
    args: [root, ...electronFlags, ...displayFlags],
    env: { ...env, ...model.env, ...variablesFor(workspace.home), ...overrides },
  })
  keepResults(app)
  const page = await app.firstWindow()
  const pageErrors: Error[] = []
  page.on('pageerror', (error) => pageErrors.push(error))
  // The app asks about unsaved work itself, and Playwright would otherwise answer first.
  page.on('dialog', () => {})
  await page.emulateMedia({ reducedMotion: 'reduce' })
  await app.context().tracing.start({ snapshots: process.env.BOTYARD_TEST_SNAPSHOTS === '1' })

  async function close() {
    // It may have been quit by the test, and otherwise may ask about runs that are going.
    await answerQuestions(app, 'yes').catch(() => {})
    await app.close()
    await model.close()
  }
  return { app, page, model, pageErrors, close }
}

type Opened = Awaited<ReturnType<typeof openApp>>

/** An app that the test has quit leaves neither a picture nor a trace. */
async function keepFailure({ app, page, pageErrors }: Opened, testInfo: TestInfo, name: string) {
  if (testInfo.status === 'passed' && pageErrors.length === 0) return
  await page.screenshot({ path: testInfo.outputPath(`${name}.png`) }).catch(() => {})
  await app
    .context()
    .tracing.stopChunk({ path: testInfo.outputPath(`${name}-trace.zip`) })
    .catch(() => {})
}

export const test = base.extend<
  {
    /** A screen to go to from Forms, where the app opens. Set it with `test.use`. */
    startOn: string | undefined
    workspace: TestWorkspace
    launch: (script?: Script, env?: object) => Promise<Launched>
  },
  { display: undefined }
>({
  startOn: [undefined, { option: true }],

  display: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const stop = skipsWindow ? undefined : await ensureDisplay()
      await use(undefined)
      await stop?.()
    },
    { scope: 'worker', auto: true },
  ],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async workspace({}, use) {
    needsWindow()
    const workspace = await createTestWorkspace()
    await use(workspace)
    await workspace.remove()
  },

  async launch({ workspace, startOn }, use, testInfo) {
    const opened: Opened[] = []
    await use(async (script, overrides) => {
      opened.push(await openApp(workspace, script, overrides))
      const { app, page, model } = opened.at(-1)
      await page.getByRole('navigation').waitFor()
      // By the menu, which leaves the focus where a start leaves it.
      if (startOn) await chooseMenuItem(app, startOn)
      if (startOn) await page.getByRole('heading', { name: startOn, exact: true }).waitFor()
      return { app, page, model }
    })
    for (const [index, one] of opened.entries()) {
      await keepFailure(one, testInfo, `app-${index + 1}`)
      await one.close()
    }
    expect(opened.flatMap(({ pageErrors }) => pageErrors)).toEqual([])
  },
})

/** One app for all the tests of a `describe`, which must leave it as they found it. It is there once they run. */
export function shareApp() {
  const shared = {} as Opened & { workspace: TestWorkspace }
  needsWindow()
  test.beforeAll(async () => {
    shared.workspace = await createTestWorkspace()
    Object.assign(shared, await openApp(shared.workspace))
    await shared.page.getByRole('navigation').waitFor()
  })
  test.afterEach(async () => {
    await keepFailure(shared, test.info(), 'app')
    expect(shared.pageErrors).toEqual([])
  })
  test.afterAll(async () => {
    await shared.close?.()
    await shared.workspace?.remove()
  })
  return shared
}

function needsWindow() {
  base.skip(skipsWindow, 'needs a display and Electron')
}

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
