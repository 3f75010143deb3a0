import { _electron, expect, test as base, type ElectronApplication, type Page } from 'playwright/test'
import { electronFlags, findElectron } from '../../scripts/setup/electron-runtime.js'
import { root } from '../../scripts/setup/shell.js'
import { startModelServer, type ModelServer, type Script } from './model-server.ts'
import { createTestWorkspace, type TestWorkspace } from './test-workspace.ts'

export { expect }

/** For a wait that may include building the sandbox image or installing a tool. */
export const WHILE_PREPARING = { timeout: 300_000 }

interface Launched {
  app: ElectronApplication
  page: Page
  model: ModelServer
}

/** `launch(script)` opens the built app on `workspace`, with every provider pointed at the scripted model. */
export const test = base.extend<{ workspace: TestWorkspace; launch: (script?: Script) => Promise<Launched> }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async workspace({}, use) {
    base.skip(process.env.BOTYARD_TEST_SKIP_WINDOW === '1', 'needs a display and Electron')
    const workspace = await createTestWorkspace()
    await use(workspace)
    await workspace.remove()
  },

  async launch({ workspace }, use, testInfo) {
    const opened: Launched[] = []
    const pageErrors: Error[] = []
    await use(async (script = () => ({ text: 'Nothing to do.' })) => {
      const model = await startModelServer(script)
      const { ELECTRON_RUN_AS_NODE, ...env } = process.env
      const app = await _electron.launch({
        executablePath: (process.env.BOTYARD_TEST_ELECTRON ??= findElectron()),
        args: [root, ...electronFlags],
        env: { ...env, ...model.env, BOTYARD_HOME: workspace.home },
      })
      const page = await app.firstWindow()
      page.on('pageerror', (error) => pageErrors.push(error))
      opened.push({ app, page, model })
      await page.getByRole('navigation').waitFor()
      return { app, page, model }
    })
    for (const { app, page, model } of opened) {
      if (testInfo.status !== 'passed' && !page.isClosed())
        await page.screenshot({ path: testInfo.outputPath('end.png') })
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

/** Playwright cannot reach a native dialog, so this answers it as the user would. */
export async function pickFolder({ app, page }: Launched, folder: string) {
  await app.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] })
  }, folder)
  await page.getByRole('button', { name: 'Choose folder' }).click()
  await expect(page.getByRole('group', { name: 'Folder' })).toContainText(folder)
}

export async function startRun(launched: Launched, { folder, task, tools = [], model = 'openai/scripted' }) {
  const { page } = launched
  await openScreen(page, 'Bots')
  await page.getByRole('button', { name: /^Writing/ }).click()
  await pickFolder(launched, folder)
  for (const tool of tools) await page.getByRole('checkbox', { name: tool }).check()
  await page.getByRole('textbox', { name: 'Model' }).fill(model)
  await page.getByRole('textbox', { name: 'Task' }).fill(task)
  await page.getByRole('button', { name: 'Run', exact: true }).click()
}

/** xterm draws only the rows in view, so this pages through them as a reader would. Wrapped lines stay broken. */
export async function readTerminal(page: Page) {
  const terminal = page.getByRole('region', { name: 'Terminal' })
  async function turnPage(key: string) {
    await terminal.getByRole('textbox').press(key)
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))
    return (await terminal.locator('.xterm-rows > div').allTextContents()).join('\n').replaceAll('\u00a0', ' ')
  }
  async function pagesTowards(key: string) {
    const pages = [await turnPage('Shift')]
    for (let next = await turnPage(key); next !== pages.at(-1); next = await turnPage(key)) pages.push(next)
    return pages
  }
  await pagesTowards('Shift+PageUp')
  return (await pagesTowards('Shift+PageDown')).join('\n')
}
