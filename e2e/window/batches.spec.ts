import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Page } from 'playwright/test'
import { root } from '../../scripts/setup/shell.js'
import { botRow, callFrom, pickFolder } from '../support/bots-screen.ts'
import { answerQuestions, answerSaveDialog } from '../support/native.ts'
import { writeFiles } from '../support/scratch.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { variablesFor } from '../support/test-workspace.ts'
import { expect, openScreen, test, untilMenuIsGone } from '../support/window.ts'

const SLOWLY = { timeout: 90_000 }
const config = {
  llm: { provider: 'openai', model: 'scripted' },
  models: { 'openai/scripted': { input_price: 100, output_price: 200 } },
  sandbox: { kind: 'builtin' },
}

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const history = (page: Page) => page.getByRole('listbox', { name: 'History' }).getByRole('option')

async function choose(page: Page, action: string) {
  await button(page, 'More actions').click()
  await page.getByRole('menuitem', { name: action }).click()
  await untilMenuIsGone(page)
}

test('a batch is started, stopped, given more budget, retried, applied, exported and deleted', async ({
  workspace,
  launch,
}) => {
  const { folder, home } = workspace
  await workspace.configure(config)
  await workspace.write('agents/clerk.md', '---\nname: Clerk\naccess: review\n---\nYou total receipts.\n')
  writeFiles(folder, Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`receipt-${n}.txt`, `${n * 12}.50\n`])))
  let troubled = true
  const launched = await launch(({ messages, turn, lastObservation }) => {
    const [, number] = /receipt-(\d)/.exec(messages[0].text)
    if (turn === 0) return { command: `cat receipt-${number}.txt | tee total-${number}.csv` }
    if (troubled && number === '2') return { status: 400, error: 'The request was not understood.' }
    return troubled && number > '2' ? { hang: true } : { text: `The total is ${lastObservation}` }
  })
  const { app, page, model } = launched
  await openScreen(page, 'Bots')
  await botRow(page, 'Clerk').click()
  await pickFolder(launched, folder)
  await page.getByRole('textbox', { name: 'Task' }).fill('Find the total in {item}')
  await page.getByRole('combobox', { name: 'Do it' }).click()
  await page.getByRole('option', { name: 'For each file' }).click()
  await page.getByLabel('Named').fill('*.txt')
  await page.getByLabel('At once').fill('2')
  await page.getByLabel('Total steps').fill('10')
  await checkScreen(page, 'batch-start')
  await button(page, 'Start batch').click()

  await expect(page.getByText('1 of 5 done, 1 failed, 2 running, 1 waiting')).toBeVisible(SLOWLY)
  await expect.poll(() => model.requests.length, SLOWLY).toBe(8)
  await expect(page.getByRole('row', { name: 'receipt-1.txt' })).toContainText('The total is 12.50')
  await expect(history(page)).toHaveCount(1)
  await checkState(page, 'batch-running')
  await page.getByRole('row', { name: 'receipt-2.txt' }).click()
  await expect(page.getByRole('heading', { name: 'Find the total in receipt-2.txt' })).toBeVisible()
  await checkState(page, 'batch-item')
  await button(page, 'Back to batch').click()
  await button(page, 'Stop').click()

  troubled = false
  await button(page, 'Resume').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Resume' }).click()
  await expect(page.getByText('Out of budget')).toBeVisible(SLOWLY)
  await checkState(page, 'batch-out-of-budget')
  await button(page, 'Resume').click()
  await page.getByLabel('Total steps').fill('')
  await checkScreen(page, 'batch-resume')
  await page.getByRole('dialog').getByRole('button', { name: 'Resume' }).click()
  await expect(page.getByText(/^4 of 5 done, 1 failed$/)).toBeVisible(SLOWLY)
  await button(page, 'Retry failed').click()
  await expect(page.getByText('5 changes to review')).toBeVisible(SLOWLY)
  await button(page, 'Apply all').click()
  await expect(page.getByText('Applied 5 changes.')).toBeVisible()
  await checkScreen(page, 'batch-done')
  expect(await readFile(join(folder, 'total-2.csv'), 'utf8')).toBe('24.50\n')

  await answerSaveDialog(app, join(home, 'totals.csv'))
  await choose(page, 'Export as CSV')
  await expect(page.getByText('Saved as totals.csv')).toBeVisible()
  expect(await readFile(join(home, 'totals.csv'), 'utf8')).toContain('receipt-5.txt,done,"The total is 60.50')

  const unpicked = { bot: 'clerk', task: 'Look', each: 'folder', changes: { folder: home } }
  expect(await callFrom(page, 'batches.start', unpicked)).toMatchObject({ problem: { code: 'not-picked' } })

  await choose(page, 'Delete')
  await expect(page.getByRole('dialog')).toContainText('no longer be able to undo 5 applied changes')
  await button(page, 'Delete').click()
  await expect(page.getByText('No runs yet')).toBeVisible()
  expect(await readdir(join(home, 'runs'))).toEqual(['.deleted'])
})

test('a batch from the command line shows, says that it has no sandbox, and can be resumed after a crash', async ({
  workspace,
  launch,
}) => {
  const { folder, home } = workspace
  await workspace.configure(config)
  writeFiles(folder, Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`case-${n + 1}/notes.txt`, ''])))
  const { app, page, model } = await launch(({ messages }) =>
    messages[0].text === 'Check case-1' ? { text: 'Fine.' } : { hang: true },
  )
  await openScreen(page, 'Runs')
  const flags = ['--bot', 'reading', '--folder', folder, '--each', 'folder', '--sandbox', 'local', '--concurrency', '1']
  const env = { ...process.env, ...model.env, ...variablesFor(home) }
  const cli = spawn(process.execPath, [join(root, 'out/main/cli.js'), 'batch', 'Check {item}', ...flags], { env })
  const closed = once(cli, 'close')
  let stderr = ''
  cli.stderr.on('data', (text) => (stderr += text))
  try {
    await expect(page.getByText('1 of 300 done, 1 running, 298 waiting')).toBeVisible(SLOWLY)
    await expect(page.getByText('started outside the app')).toBeVisible()
    await expect(page.getByText('This computer (no sandbox)')).toBeVisible()
    await expect.poll(() => model.requests.length, SLOWLY).toBe(2)
    expect(await page.getByRole('row').count()).toBeLessThan(60)
  } finally {
    cli.kill('SIGKILL')
    await closed
  }
  expect(stderr.match(/No sandbox: /g)).toHaveLength(1)
  await expect(button(page, 'Resume')).toBeVisible(SLOWLY)
  await expect(page.getByRole('option')).toContainText('No sandbox · Batch')
  const listed = execFileSync(process.execPath, [join(root, 'out/main/cli.js'), 'batch', 'list'], { env })
  expect(listed.toString()).toContain('Check {item} (no sandbox)')
  await checkState(page, 'batch-interrupted')
  const asked = await answerQuestions(app, 'yes')
  await button(page, 'Resume').click()
  await expect.poll(() => model.requests.length, SLOWLY).toBe(3)
  expect([model.requests[2].messages[0].text, (await asked()).length]).toEqual(['Check case-2', 1])
})
