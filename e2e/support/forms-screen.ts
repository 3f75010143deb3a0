import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Page } from 'playwright/test'
import { answerSaveDialog, dropOn } from './native.ts'
import type { TestWorkspace } from './test-workspace.ts'
import { expect, type Launched, untilMenuIsGone } from './window.ts'

/** For a wait that includes starting the reader, which is slow on a busy machine. */
export const WHILE_READING = { timeout: 120_000 }

/** Writes files into a new folder beside the workspace, and gives the way to their paths. */
export async function putFiles({ folder }: TestWorkspace, files: Record<string, Buffer | string>) {
  const pathOf = (name = '') => join(dirname(folder), 'incoming', name)
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(pathOf(name)), { recursive: true })
    await writeFile(pathOf(name), content)
  }
  return pathOf
}

export async function dropForms(page: Page, ...paths: string[]) {
  await page.getByRole('region', { name: /^(Add forms|Forms)$/ }).waitFor()
  await dropOn(page.getByRole('main'), ...paths)
}

export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
export const fileRow = (page: Page, name: string) =>
  page.getByRole('listbox', { name: 'Files' }).getByRole('option').filter({ hasText: name })
export const fieldRow = (page: Page, name: string) => page.getByRole('row', { name, exact: true })
export const valueOf = (page: Page, name: string) => fieldRow(page, name).getByLabel('Value', { exact: true })
export const boxOf = (page: Page, name: string) => button(page, `Box of ${name}`)

export async function openForm(page: Page, name: string) {
  await expect(fileRow(page, name)).toContainText(/\d+ fields?/, WHILE_READING)
  await fileRow(page, name).click()
  await expect(page.getByRole('heading', { name })).toBeVisible()
  await page.getByRole('img', { name: 'The page, upright' }).waitFor(WHILE_READING)
}

export async function choose(page: Page, menu: string, item: string, group?: string) {
  await button(page, menu).click()
  await (group ? page.getByRole('group', { name: group }) : page).getByRole('menuitem', { name: item }).click()
  await untilMenuIsGone(page)
}

export async function exportTo({ app, page }: Launched, path: string, item: string, group: string) {
  await answerSaveDialog(app, path)
  await choose(page, 'Export', item, group)
  await expect(page.getByText(`Exported to ${path.split(/[\\/]/).at(-1)}`)).toBeVisible()
  return readFile(path)
}

/** What is on disk for the form with this file name. */
export async function storedForm({ home }: TestWorkspace, name: string) {
  for (const id of await readdir(join(home, 'forms'))) {
    const file = join(home, 'forms', id, 'document.json')
    const stored = JSON.parse(await readFile(file, 'utf8'))
    if (stored.path.endsWith(name)) return { file, ...stored, fields: stored.reading?.result.fields ?? [] }
  }
}
