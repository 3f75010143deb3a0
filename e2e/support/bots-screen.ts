import type { Locator, Page } from 'playwright/test'
import { answerOpenDialog } from './native.ts'
import { expect, openScreen, type Launched, untilMenuIsGone } from './window.ts'

export async function pickFolder({ app, page }: Launched, folder: string) {
  await answerOpenDialog(app, folder)
  await page.getByRole('button', { name: 'Choose folder' }).click()
  await expect(page.getByRole('group', { name: 'Folder' })).toContainText(folder)
}

export async function startRun(launched: Launched, { folder, task, tools = [], model = 'openai/scripted' }) {
  const { page } = launched
  await openScreen(page, 'Bots')
  await page.getByRole('button', { name: /^Writing/ }).click()
  await pickFolder(launched, folder)
  for (const tool of tools) await page.getByRole('checkbox', { name: tool }).check()
  await page.getByLabel('Model', { exact: true }).fill(model)
  await runTask(page, task)
}

export const botRow = (page: Page, name: string) =>
  page.getByRole('region', { name: 'Bots' }).getByRole('button', { name: new RegExp(`^${name}`) })

export const summaryIn = (scope: Page | Locator) => scope.getByRole('region', { name: 'This bot can' })

export async function chooseBotAction(page: Page, action: string) {
  await page.getByRole('button', { name: 'More for this bot' }).click()
  await page.getByRole('menuitem', { name: action }).click()
  await untilMenuIsGone(page)
}

export async function runTask(page: Page, task: string) {
  await page.getByRole('textbox', { name: 'Task' }).fill(task)
  await page.getByRole('button', { name: 'Run', exact: true }).click()
}

/** The value of a call from the page, or its `problem`. */
export const callFrom = (page: Page, method: string, input?: object) =>
  page.evaluate((args) => window.botyard.call(...args), [method, input])
