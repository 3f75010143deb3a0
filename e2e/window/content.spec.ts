import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { answerOpenDialog } from '../support/native.ts'
import { button, runTask, setUpBot } from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, openScreen, test } from '../support/window.ts'

test.use({ startOn: 'Settings' })

test('rules, a policy and skills are set up by pointing, and outlast a mistake in the config', async ({
  workspace,
  launch,
}) => {
  await setUpBot(workspace)
  await workspace.write('skills/poems/SKILL.md', '---\nname: poems\ndescription: Use for verse.\n---\nRhyme.')
  const launched = await launch(() => ({ text: 'Done.' }))
  const { page, model } = launched
  const section = (name: string) => page.getByRole('main').getByText(name, { exact: true }).first().click()
  const config = () => readFile(join(workspace.home, 'config.toml'), 'utf8')

  await section('Rules')
  await page.getByRole('switch', { name: 'Look at a picture' }).click()
  await expect.poll(config).toMatch(/view_image]\nenabled = false/)
  await page.getByRole('listitem', { name: 'Edit a file' }).getByRole('checkbox').click()
  await expect.poll(config).toMatch(/require_approval = \[ ?"edit_file"/)
  await page.getByLabel('Steps in a run').fill('7')
  await page.keyboard.press('Enter')
  await expect.poll(config).toContain('max_tool_iterations = 7')
  await checkScreen(page, 'settings-rules')

  await section('Prompts')
  await button(page, 'New policy').click()
  await page.getByLabel('Name').fill('Dates')
  await page.getByLabel('Text').fill('Write dates as year-month-day.')
  await section('Skills')
  await button(page, 'New skill').click()
  await page.getByLabel('Name').fill('Invoices')
  await page.getByLabel('When to use it').fill('Use when: an invoice is wanted.')
  await page.getByLabel('Instructions').fill('Number them.')
  await checkScreen(page, 'settings-skills')
  await button(page, 'Save').click()
  await expect(page.getByRole('button', { name: /^invoices/ })).toBeVisible()
  await section('Prompts')
  await button(page, 'Save').click()
  await expect(page.getByRole('button', { name: /^Dates/ })).toBeVisible()
  await checkScreen(page, 'settings-prompts')

  await workspace.write('config.toml', `${await config()}\n[runtime]\nagent_timeout_seconds = "soon"\n`)
  await expect(page.getByRole('main')).toContainText(/config.toml:\d+: .*agent_timeout_seconds/)
  await openScreen(page, 'Bots')
  await page.getByRole('main').getByText('Writing', { exact: true }).first().click()
  await page.getByRole('group', { name: 'Skills' }).getByRole('checkbox', { name: /poems/ }).uncheck()
  await checkState(page, 'bots-skills')
  await button(page, 'Whole prompt…').click()
  const prompt = page.getByRole('textbox', { name: 'Prompt' })
  await expect(prompt).toHaveValue(/^Do as you are asked.*year-month-day.*invoices: Use when: an/s)
  expect(await prompt.inputValue()).not.toContain('poems')
  await checkScreen(page, 'bots-prompt')
  await button(page, 'Close').click()

  await runTask(launched, workspace, 'Say when')
  await expect(page.getByRole('main')).toContainText('The last good config is still in force')
  await expect(page.getByRole('meter', { name: 'Steps' })).toHaveAttribute('aria-valuemax', '7')
  expect(model.requests[0].system).toContain('year-month-day')
  expect(model.requests[0].tools).not.toContain('view_image')
})

test('a skill is imported, edited and removed to the trash', async ({ workspace, launch }) => {
  const original = '---\nname: poems\ndescription: Use for verse.\nlicense: MIT\n---\nRhyme.\n'
  const source = join(workspace.folder, 'poems')
  await mkdir(source)
  await writeFile(join(source, 'SKILL.md'), original)
  await writeFile(join(source, 'rhymes.txt'), 'day, way\n')
  const { app, page } = await launch()
  await page.getByRole('main').getByText('Skills', { exact: true }).first().click()
  const kept = (name) => readFile(join(workspace.home, 'skills/poems', name), 'utf8')
  const row = page.getByRole('button', { name: /^poems/ })

  await answerOpenDialog(app, source)
  await button(page, 'Import a folder…').click()
  await row.click()
  expect(await kept('rhymes.txt')).toBe('day, way\n')

  await page.getByLabel('Instructions').fill('Rhyme every other line.')
  await button(page, 'Save').click()
  await expect.poll(() => kept('SKILL.md')).toMatch(/license: MIT.*Rhyme every other line/s)
  expect(await readFile(join(source, 'SKILL.md'), 'utf8')).toBe(original)

  await expect(row).toHaveAttribute('aria-expanded', 'false')
  await row.click()
  await button(page, 'Remove').click()
  await checkState(page, 'settings-skill-remove')
  await button(page.getByRole('alertdialog'), 'Remove').click()
  await expect(row).toBeHidden()
  await expect
    .poll(() => readdir(join(workspace.home, 'trash'), { recursive: true }))
    .toContainEqual(expect.stringMatching(/rhymes\.txt$/))
})
