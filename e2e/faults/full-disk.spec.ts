import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { botRow, callFrom } from '../support/bots-screen.ts'
import { answers, drawOrderForm } from '../support/drawn-form.ts'
import { choose, dropForms, exportTo, openForm, putFiles, storedForm, valueOf } from '../support/forms-screen.ts'
import { answerSaveDialog } from '../support/native.ts'
import { checkScreen } from '../support/screen-check.ts'
import { alert, button, field, openTool } from '../support/tools-screen.ts'
import { expect, openScreen, test as windowTest } from '../support/window.ts'
import { smallDiskAt } from './support/small-disk.ts'

const SAYS_FULL = /disk.* is full\.\s*Free some space/
/** More than the one block that is left. */
const LONG_TEXT = 'A long thought. '.repeat(500).trim()

const test = windowTest.extend({
  async smallDisk({ workspace }, use) {
    const disks = []
    await use((name: 'home' | 'folder') => {
      const disk = smallDiskAt(workspace[name])
      disks.unshift(disk)
      // Chromium takes and frees room there at moments of its own.
      if (name === 'home') disks.unshift(smallDiskAt(join(workspace.home, 'window')))
      return disk
    })
    for (const disk of disks) disk.unmount()
  },
})

test('a bot, a tool and a setting that do not fit stay on screen, and the files stay whole', async ({
  workspace,
  smallDisk,
  launch,
}) => {
  const files = {
    'agents/clerk.md': '---\nname: Clerk\n---\nSort.\n',
    'tools/counter.yaml': 'name: counter\ndescription: Counts.\nusage_instructions_to_llm: Count.\n',
    'config.toml': `# ${LONG_TEXT}\n[sandbox]\nkind = "builtin"\n`,
  }
  for (const [path, text] of Object.entries(files)) await workspace.write(path, text)
  const textOf = (path: string) => readFile(join(workspace.home, path), 'utf8')
  const disk = smallDisk('home')
  const { page } = await launch()
  disk.fill(1)

  await openTool(page, 'counter')
  await field(page, 'Description').fill(LONG_TEXT)
  await button(page, 'Save').click()
  await expect(page.getByRole('alert').filter({ hasText: SAYS_FULL })).toBeVisible()
  await openScreen(page, 'Bots')
  await botRow(page, 'Clerk').click()
  await field(page, 'Job description').fill(LONG_TEXT)
  await expect(alert(page).filter({ hasText: 'not saved' })).toContainText(SAYS_FULL)
  await checkScreen(page, 'bots-disk-full')
  expect(await callFrom(page, 'settings.setSandbox', { cpus: 1 })).toMatchObject({ problem: { code: 'disk-full' } })
  for (const [path, text] of Object.entries(files)) expect(await textOf(path)).toBe(text)

  disk.free()
  await button(page, 'Try again').click()
  await expect.poll(() => textOf('agents/clerk.md')).toContain(LONG_TEXT)
  await openTool(page, 'counter')
  await button(page, 'Save').click()
  await expect(button(page, 'Saved')).toBeVisible()
  expect((await textOf('tools/counter.yaml')).replace(/\s+/g, ' ')).toContain(LONG_TEXT)
})

test('a correction and an export that do not fit are made once there is room', async ({
  workspace,
  smallDisk,
  launch,
}) => {
  const exported = join(workspace.folder, 'order.json')
  await writeFile(exported, 'The export of last week')
  const [home, folder] = [smallDisk('home'), smallDisk('folder')]
  const launched = await launch()
  const { app, page } = launched
  await dropForms(page, (await putFiles(workspace, { 'order.pdf': await drawOrderForm(answers) }))('order.pdf'))
  await openForm(page, 'order.pdf')
  const company = async () =>
    (await storedForm(workspace, 'order.pdf')).fields.find(({ name }) => name === 'Company_name')?.value
  await expect.poll(company).toBe(answers.Company_name)

  home.fill(1)
  await valueOf(page, 'Company name').fill(LONG_TEXT)
  await expect(page.getByRole('alert')).toContainText(SAYS_FULL)
  expect(await company()).toBe(answers.Company_name)
  home.free()
  await button(page, 'Save again').click()
  await expect.poll(company).toBe(LONG_TEXT)

  folder.fill(1)
  await answerSaveDialog(app, exported)
  await choose(page, 'Export', 'JSON…', 'This form')
  await expect(page.getByRole('alert')).toContainText(SAYS_FULL)
  expect(await readFile(exported, 'utf8')).toBe('The export of last week')
  folder.free()
  expect(String(await exportTo(launched, exported, 'JSON…', 'This form'))).toContain(LONG_TEXT)
})
