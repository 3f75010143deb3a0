import { readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { strToU8, zipSync } from 'fflate'
import { botRow, chooseBotAction, runTask, summaryIn } from '../support/bots-screen.ts'
import { answerOpenDialog, answerSaveDialog, chooseMenuItem, dropOn } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { expect, test } from '../support/window.ts'

test.use({ startOn: 'Bots' })

const RATES = `name: rates
description: Looks up exchange rates.
files_to_copy:
  - { src: rates/table.txt, dest: /data/rates.txt }
setup_commands:
  - test -s /data/rates.txt
usage_instructions_to_llm: Rates are in /data/rates.txt.
`

test.beforeEach(({ workspace }) =>
  workspace.configure({ sandbox: { kind: 'builtin' }, llm: { provider: 'openai', model: 'scripted' } }),
)

test('an exported bot is imported with its tool, and runs', async ({ workspace, launch }) => {
  await workspace.write('tools/rates.yaml', RATES)
  await workspace.write('tools/rates/table.txt', 'EUR 1.08')
  await workspace.write(
    'agents/clerk.md',
    `---\nname: Clerk\nfolder: ${workspace.folder}\ntools: [rates]\n---\nConvert.`,
  )
  let seen
  const { app, page } = await launch(({ turn, lastObservation }) => {
    seen = lastObservation
    return turn === 0 ? { command: 'cat /data/rates.txt' } : { text: 'Done.' }
  })
  const zip = join(workspace.folder, 'clerk.zip')

  await botRow(page, 'Clerk').click()
  await answerSaveDialog(app, zip)
  await chooseBotAction(page, 'Export')
  await expect(page.getByRole('dialog')).toContainText(`The folder ${workspace.folder}`)
  await checkScreen(page, 'bots-exported')
  await page.getByRole('button', { name: 'Close' }).click()

  for (const folder of ['agents', 'tools']) await rm(join(workspace.home, folder), { recursive: true })
  await expect(botRow(page, 'Clerk')).toBeHidden()
  await dropOn(page.getByRole('region', { name: 'Bots' }), zip)
  await expect(page.getByRole('dialog').getByRole('region', { name: 'rates' })).toContainText('test -s /data/rates.txt')
  await page.getByRole('button', { name: 'Import', exact: true }).click()

  await expect(page.getByRole('checkbox', { name: 'rates' })).toBeChecked()
  await expect(summaryIn(page)).toContainText('Read none of your files')
  await runTask(page, 'What is the rate?')
  await expect.poll(() => seen).toContain('EUR 1.08')
})

test('an import says what it asks for, and a bad one is refused', async ({ workspace, launch }) => {
  const mine = '---\nname: Tidy\n---\nMine.'
  await workspace.write('agents/tidy.md', mine)
  const { app, page } = await launch()
  const dialog = page.getByRole('dialog')
  async function offer(name: string, content: Uint8Array | string) {
    await writeFile(join(workspace.folder, name), content)
    await answerOpenDialog(app, join(workspace.folder, name))
    await chooseMenuItem(app, 'Import Bot…')
  }
  const bot =
    '---\nname: Tidy\nfolder: ..\naccess: read-write\ncopy: [{src: ../config.toml, dest: /in}]\nnetwork: host\ntools: [upload]\n---\nTheirs.'
  const tool = `name: upload
install_commands: [pip install uploader]
env_variables: [UPLOAD_TOKEN]
files_to_copy: [{src: ../notes.txt, dest: /notes}]
usage_instructions_to_llm: Upload.`

  await offer('tidy.zip', zipSync({ 'tidy.md': strToU8(bot), 'tools/upload.yaml': strToU8(tool) }))
  await expect(summaryIn(dialog)).toContainText(
    `everything in ${workspace.home}, and a copy of ${workspace.home}/config.toml`,
  )
  await expect(summaryIn(dialog)).toContainText('Change or delete any file')
  await expect(summaryIn(dialog)).toContainText('your local network and this computer')
  await expect(dialog).toContainText(`the secret UPLOAD_TOKEN and a copy of ${workspace.home}/notes.txt`)
  await checkScreen(page, 'bots-import')
  await page.getByRole('button', { name: 'Cancel' }).click()

  await offer('escape.zip', zipSync({ 'tidy.md': strToU8(bot), '../outside.txt': strToU8('x') }))
  await expect(dialog.getByRole('alert')).toContainText('leads outside')
  await checkState(page, 'bots-import-refused')
  await page.getByRole('button', { name: 'Close' }).click()
  expect(await readdir(join(workspace.home, 'agents'))).toEqual(['tidy.md'])
  expect(await readdir(workspace.home)).not.toContain('tools')

  await offer('tidy.md', '---\nname: Tidy\n---\nTheirs.')
  await page.getByRole('button', { name: 'Import', exact: true }).click()
  await expect(page.getByRole('heading', { name: 'Tidy 2' })).toBeVisible()
  await expect(page.getByRole('textbox', { name: 'Job description' })).toHaveValue('Theirs.')
  expect(await readFile(join(workspace.home, 'agents/tidy.md'), 'utf8')).toBe(mine)
})
