import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { ElectronApplication, Page } from 'playwright/test'
import { stringify } from 'yaml'
import { root } from '../../scripts/setup/shell.js'
import { startRun } from './bots-screen.ts'
import type { ScriptedReply } from './model-server.ts'
import { variablesFor, type TestWorkspace } from './test-workspace.ts'
import { expect, type Launched } from './window.ts'

export { repliesTo } from './replies.ts'

export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })
export const button = (scope: Pick<Page, 'getByRole'>, name: string) => scope.getByRole('button', { name, exact: true })
export const openTab = (page: Page, name: string) => page.getByRole('tab', { name }).click()
export const historyRows = (page: Page) => page.getByRole('listbox', { name: 'History' }).getByRole('option')
export const expectStatus = (page: Page, status: string) =>
  expect(page.getByRole('status').filter({ hasText: status })).toBeVisible()

/** A reply that waits until the test lets it go. */
export function heldReply(reply: ScriptedReply) {
  let release
  const released = new Promise((resolve) => (release = resolve))
  return Object.assign(() => released.then(() => reply), { release })
}

/** Gives the workspace its own Writing bot, in the built-in sandbox, and some files to work on. */
export async function setUpBot(workspace: TestWorkspace, settings = {}, files: Record<string, string> = {}) {
  await workspace.configure({ llm: { provider: 'openai', model: 'scripted' }, sandbox: { kind: 'builtin' } })
  const frontMatter = stringify({ name: 'Writing', access: 'review', ...settings })
  await workspace.write('agents/writing.md', `---\n${frontMatter}---\nDo as you are asked.\n`)
  for (const [name, text] of Object.entries(files)) await writeFile(join(workspace.folder, name), text)
}

export async function runTask(launched: Launched, { folder }: TestWorkspace, task: string, status = 'Done') {
  await startRun(launched, { folder, task })
  await expect(launched.page.getByRole('heading', { name: task })).toBeVisible()
  await expectStatus(launched.page, status)
}

export async function followUp(page: Page, message: string) {
  await page.getByRole('textbox', { name: 'Follow-up message' }).fill(message)
  await page.keyboard.press('Enter')
  await expect(region(page, 'Steps')).toContainText(message)
}

export const readFrom = ({ folder }: TestWorkspace, name: string) =>
  readFile(join(folder, name), 'utf8').catch(() => undefined)

/** The built command line, on the app's workspace and model, from the directory that holds the folder. */
export function startBotyard({ model }: Launched, { home, folder }: TestWorkspace, ...args: string[]) {
  const env = { ...process.env, ...model.env, ...variablesFor(home) }
  const options = { env, cwd: join(folder, '..'), stdio: 'ignore' } as const
  const child = spawn(process.execPath, [join(root, 'out/main/cli.js'), ...args], options)
  return { child, done: once(child, 'close').then(([status]) => status) }
}

/** Takes the place of the desktop's notifications and file manager, and records what they were asked to show. */
export async function watchDesktop(app: ElectronApplication) {
  await app.evaluate(({ Notification, shell }) => {
    Object.assign(globalThis, { notified: [], revealed: [] })
    Notification.prototype.show = function () {
      globalThis.notified.push(this)
    }
    shell.showItemInFolder = (path) => void globalThis.revealed.push(path)
  })
  return {
    notifications: () => app.evaluate(() => globalThis.notified.map(({ title, body }) => `${title}: ${body}`)),
    clickNotification: () => app.evaluate(() => void globalThis.notified.at(-1).emit('click')),
    revealed: () => app.evaluate(() => globalThis.revealed as string[]),
  }
}
