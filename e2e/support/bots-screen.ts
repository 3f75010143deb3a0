import { answerOpenDialog } from './native.ts'
import { expect, openScreen, type Launched } from './window.ts'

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
  await page.getByRole('textbox', { name: 'Model' }).fill(model)
  await page.getByRole('textbox', { name: 'Task' }).fill(task)
  await page.getByRole('button', { name: 'Run', exact: true }).click()
}
