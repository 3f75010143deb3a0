import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { startRun } from '../support/bots-screen.ts'
import { answerQuestions } from '../support/native.ts'
import {
  button,
  expectStatus,
  followUp,
  heldReply,
  historyRows,
  openTab,
  readFrom,
  region,
  repliesTo,
  runTask,
  setUpBot,
  watchDesktop,
} from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { readTerminal } from '../support/terminal.ts'
import { expect, test } from '../support/window.ts'

const minutes =
  '# Garden club, 4 March\n\nThe seed swap is on Satuday at ten.\nBring lables and envelopes.\n\nThe shed key is in the office.\n'
const corrected = minutes.replace('Satuday', 'Saturday').replace('lables', 'labels')
const files = { 'minutes.md': minutes, 'minutes-old.md': 'Draft\n' }
const TIDY = 'Fix the spelling in the minutes and list what there is to do'
const tidying = [
  { text: 'I will read the minutes first.', command: 'cat minutes.md' },
  { text: 'Two words are misspelt.', command: "sed -i 's/Satuday/Saturday/; s/lables/labels/' minutes.md" },
  { text: 'Now the list, and the old draft can go.', command: 'echo "- Bring labels" > todo.md; rm minutes-old.md' },
  { text: 'I corrected **two words** in `minutes.md`, wrote `todo.md` and removed the old draft.' },
]
const change = (page, name) => region(page, 'Changes').getByRole('treeitem', { name })

test('changes are compared, applied, undone and discarded, one or all', async ({ workspace, launch }) => {
  await setUpBot(workspace, {}, files)
  const launched = await launch(repliesTo({ [TIDY]: tidying }))
  const { page } = launched
  await runTask(launched, workspace, TIDY)
  await expect(historyRows(page)).toContainText('3 to review')
  await expect(region(page, 'Files')).toContainText('Under review')
  await checkScreen(page, 'run-result')

  await button(page, 'Review').click()
  const selected = region(page, 'Selected change')
  await expect(selected.locator('.line-delete').first()).toBeVisible()
  await expect(selected.locator('.line-insert')).toHaveCount(0)
  await change(page, 'todo.md').click()
  await expect(selected.locator('.line-insert')).toHaveCount(1)
  await expect(selected.locator('.line-delete')).toHaveCount(0)
  await checkState(page, 'run-changes-new-file')
  await change(page, 'minutes.md').click()
  await expect(selected).toContainText('Satuday')
  await expect(selected).toContainText('Saturday')
  await checkScreen(page, 'run-changes')
  expect(await readFrom(workspace, 'minutes.md')).toBe(minutes)

  await button(page, 'Enlarge').click()
  await expect(region(page, 'Steps')).toBeHidden()
  await button(selected, 'Apply').dblclick({ delay: 100 })
  await button(page, 'Show the steps').click()
  await expect(page.getByText('Finished in 4 steps')).toBeInViewport()
  await expect(change(page, 'minutes.md')).toContainText('Applied')
  expect([await readFrom(workspace, 'minutes.md'), await readFrom(workspace, 'todo.md')]).toEqual([
    corrected,
    undefined,
  ])

  await page.getByRole('tree', { name: 'Changed files' }).press('Home')
  await button(selected, 'Discard').click()
  await expect(change(page, 'minutes-old.md')).toContainText('Discarded')
  await button(page, 'Apply all').click()
  await expect(region(page, 'Changes')).toContainText('2 applied, 1 discarded')
  expect(await readFrom(workspace, 'todo.md')).toBe('- Bring labels\n')
  expect(await readFrom(workspace, 'minutes-old.md')).toBe('Draft\n')
  await expect(historyRows(page)).not.toContainText('to review')

  await button(page, 'Undo all').click()
  await expect(region(page, 'Changes')).toContainText('2 to review')
  expect([await readFrom(workspace, 'minutes.md'), await readFrom(workspace, 'todo.md')]).toEqual([minutes, undefined])
  await button(page, 'Discard all').click()
  await expect(region(page, 'Changes')).toContainText('3 discarded')
  await button(selected, 'Apply after all').click()
  await expect.poll(() => readFrom(workspace, 'minutes-old.md')).toBeUndefined()
})

test("the user's own edit wins, and a link out of the folder needs its own click", async ({ workspace, launch }) => {
  await setUpBot(workspace, {}, files)
  const ending = heldReply({ text: 'Done.' })
  const command = 'echo bot > minutes.md; echo new > new.txt; ln -s ../elsewhere shortcut; echo edited'
  const launched = await launch(repliesTo({ Edit: [{ command }, ending] }))
  const { page } = launched
  await runTask(launched, workspace, 'Edit', 'Running')
  await expect.poll(() => launched.model.requests.length).toBe(2)
  await writeFile(join(workspace.folder, 'minutes.md'), 'mine\n')
  ending.release()
  await button(page, 'Review').click()

  await expect(change(page, 'minutes.md')).toContainText('You changed it too')
  await button(page, 'Apply all').click()
  await expect(region(page, 'Changes').getByRole('alert')).toContainText(/2 changes left alone.*minutes.md.*shortcut/s)
  await page.mouse.move(0, 0)
  await checkState(page, 'run-changes-left-alone')
  expect([await readFrom(workspace, 'minutes.md'), await readFrom(workspace, 'new.txt')]).toEqual(['mine\n', 'new\n'])

  await change(page, 'shortcut').click()
  await expect(region(page, 'Selected change')).toContainText('A link to ../elsewhere')
  await button(page, 'Apply').click()
  await expect(change(page, 'shortcut')).toContainText('Applied')
  expect((await lstat(join(workspace.folder, 'shortcut'))).isSymbolicLink()).toBe(true)
})

test('a large review is a tree, with ignored files and .git as one line each', async ({ workspace, launch }) => {
  await setUpBot(workspace, {}, { ...files, '.gitignore': '.venv/\n*.log\n', 'a.jpg': 'a', 'b.jpg': 'b' })
  await mkdir(join(workspace.folder, '.git/hooks'), { recursive: true })
  const command = `sed -i 's/Satuday/Saturday/' minutes.md; mkdir photos; mv *.jpg photos/; echo ok > build.log
    mkdir -p .venv/lib; for i in $(seq 300); do echo $i > .venv/lib/module$i.py; done
    echo 'ref: main' > .git/HEAD; echo 'echo hi' > .git/hooks/pre-commit`
  const launched = await launch(repliesTo({ Tidy: [{ command }, { text: 'Done.' }] }))
  const { page } = launched
  await runTask(launched, workspace, 'Tidy')
  await button(page, 'Review').click()
  const rows = region(page, 'Changes').getByRole('treeitem')
  const selected = region(page, 'Selected change')

  await expect(rows).toHaveText([/photos/, /a\.jpg → photos\/a\.jpg/, /b\.jpg/, /minutes\.md/, /\.git/, /Ignored/])
  await expect(region(page, 'Changes')).toContainText('5 to review, 300 left out')
  await change(page, 'minutes.md').click()
  await expect(selected).toContainText('Saturday')
  await checkScreen(page, 'run-changes-tree')
  await change(page, /^\.git/).click()
  await expect(selected).toContainText('.git/hooks/pre-commit is a new git hook')
  await checkState(page, 'run-changes-git')
  await button(selected, 'Discard').click()

  await rows.first().click()
  await button(selected, 'Apply').click()
  await expect(region(page, 'Changes')).toContainText('2 to review, 2 applied, 1 discarded')
  const read = (...names) => Promise.all(names.map((name) => readFrom(workspace, name)))
  expect(await read('a.jpg', 'photos/a.jpg', 'minutes.md')).toEqual([undefined, 'a', minutes])

  await button(page, 'Apply all').click()
  await expect(region(page, 'Changes')).toContainText('4 applied')
  expect(await read('build.log', '.venv/lib/module7.py', '.git/HEAD')).toEqual(['ok\n', undefined, undefined])
  await page.getByLabel('Filter the changes').fill('module217')
  await expect(rows).toHaveText([/Ignored/, /\.venv\/lib/, /module217/])
  await checkState(page, 'run-changes-filtered')
  await rows.last().click()
  await button(selected, 'Apply').click()
  await expect.poll(() => read('.venv/lib/module217.py', '.venv/lib/module7.py')).toEqual(['217\n', undefined])
})

test('changes that are applied when the run ends are undone with one click', async ({ workspace, launch }) => {
  await setUpBot(workspace, { access: 'auto-apply' }, files)
  const launched = await launch(repliesTo({ [TIDY]: tidying }))
  const { page } = launched
  await runTask(launched, workspace, TIDY)
  await expect(region(page, 'Result')).toContainText('3 changes applied to your folder')
  expect(await readFrom(workspace, 'minutes.md')).toBe(corrected)
  await checkState(page, 'run-result-applied')

  await button(page, 'See or undo').click()
  await button(page, 'Undo all').click()
  await expect(region(page, 'Changes')).toContainText('3 to review')
  for (const [name, text] of Object.entries(files)) expect(await readFrom(workspace, name)).toBe(text)
})

test('direct access is confirmed once for a bot', async ({ workspace, launch }) => {
  await setUpBot(workspace, { access: 'read-write' }, files)
  const launched = await launch(repliesTo({ [TIDY]: tidying }))
  const { app, page, model } = launched
  const refused = await answerQuestions(app, 'cancel')
  await startRun(launched, { folder: workspace.folder, task: TIDY })
  await expect.poll(refused).toEqual([expect.stringContaining('change files directly, with no undo?')])
  expect(model.requests).toEqual([])

  const asked = await answerQuestions(app, 'yes')
  await runTask(launched, workspace, TIDY)
  await button(page, 'Run again').click()
  await expect(historyRows(page)).toHaveCount(2)
  expect(await asked()).toHaveLength(1)
})

test('a follow-up has the conversation and starts from the changes under review', async ({ workspace, launch }) => {
  await setUpBot(workspace, {}, files)
  const MORE = 'Add the envelopes to the list'
  const adding = [{ command: 'echo "- Bring envelopes" >> todo.md; cat todo.md' }, { text: 'The list has two items.' }]
  const launched = await launch(repliesTo({ [TIDY]: tidying, [MORE]: adding }))
  const { page, model } = launched
  await runTask(launched, workspace, TIDY)

  await followUp(page, MORE)

  await expect(region(page, 'Result')).toContainText('The list has two items.')
  expect(model.requests.at(-1).messages[0].text).toBe(TIDY)
  expect(model.requests.at(-1).lastObservation).toBe('- Bring labels\n- Bring envelopes\n')
  await expect(region(page, 'Steps')).toContainText(/Fix the spelling.*I corrected two words.*Add the envelopes/s)
  await expect(historyRows(page)).toHaveText([/Fix the spelling.*3 to review/])
  expect((await readTerminal(page)).match(/\$ (cat|echo) \S+/g)).toEqual(['$ cat minutes.md', '$ echo "-', '$ echo "-'])
  await page.getByRole('textbox', { name: 'Follow-up message' }).fill('Now sort it')
  await checkState(page, 'run-follow-up')
  await page.reload()
  await expect(page.getByRole('textbox', { name: 'Follow-up message' })).toHaveValue('Now sort it')

  await openTab(page, 'Changes')
  await button(page, 'Apply all').click()
  await expect(region(page, 'Changes')).toContainText('3 applied')
  await expect(page.getByRole('main').getByRole('alert')).toBeHidden()
  expect(await readFrom(workspace, 'todo.md')).toBe('- Bring labels\n- Bring envelopes\n')
  expect(await readFrom(workspace, 'minutes.md')).toBe(corrected)
})

test('produced files are previewed and revealed, and markup in them stays text', async ({ workspace, launch }) => {
  await setUpBot(workspace, { access: 'read-write' }, files)
  const command = [
    `printf '\\xef\\xbb\\xbfitem;price\\r\\n"Café; large";3,50\\r\\nTea;2,80\\r\\n' > prices.csv`,
    'cp equipment-loan.png /outputs/form.png',
    `echo '<svg xmlns="http://www.w3.org/2000/svg"><text>hi</text></svg>' > /outputs/logo.svg`,
    `echo '# Summary' > /outputs/summary.md`,
  ].join('\n')
  const launched = await launch(repliesTo({ 'Make a price list': [{ command }, { text: 'Here it is.' }] }))
  const { app, page } = launched
  const desktop = await watchDesktop(app)
  await answerQuestions(app, 'yes')
  await runTask(launched, workspace, 'Make a price list')
  const dialog = page.getByRole('dialog')
  async function preview(name) {
    await page.keyboard.press('Escape')
    await button(page, `Preview ${name}`).click()
  }

  await expect(region(page, 'Files').getByRole('listitem')).toHaveText([
    /form/,
    /logo/,
    /summary/,
    /prices.*your folder/,
  ])
  await preview('prices.csv')
  await expect(dialog.getByRole('columnheader')).toHaveText(['item', 'price'])
  await expect(dialog.getByRole('cell')).toHaveText(['Café; large', '3,50', 'Tea', '2,80'])
  await checkScreen(page, 'run-preview')
  await preview('form.png')
  await expect.poll(() => dialog.getByAltText('form.png').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0)
  await preview('logo.svg')
  await expect(dialog.locator('pre')).toContainText('<text>hi</text>')
  await preview('summary.md')
  await expect(dialog.getByRole('heading', { name: 'Summary', exact: true })).toBeVisible()

  await button(dialog, 'Show in folder').click()
  await page.keyboard.press('Escape')
  await button(page, 'Show prices.csv in its folder').click()
  await expect.poll(desktop.revealed).toHaveLength(2)
  const [summary, prices] = await desktop.revealed()
  expect([basename(summary), await readFile(summary, 'utf8')]).toEqual(['summary.md', '# Summary\n'])
  expect(prices).toBe(join(workspace.folder, 'prices.csv'))

  await rm(prices)
  await preview('prices.csv')
  await expect(dialog.getByRole('alert')).toContainText('prices.csv is no longer there')
  await page.keyboard.press('Escape')
  await openTab(page, 'Changes')
  await expect(page.getByText('This bot changes your folder directly')).toBeVisible()
  await expectStatus(page, 'Done')
})
