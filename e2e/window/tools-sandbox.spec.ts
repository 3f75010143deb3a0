import { randomUUID } from 'node:crypto'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ensureBaseImage, leftovers } from '../support/docker.ts'
import { answerOpenDialog, answerQuestions, dropOn } from '../support/native.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { testBaseImage } from '../support/test-workspace.ts'
import {
  alert,
  button,
  chooseAction,
  expectMarks,
  field,
  openTab,
  openTool,
  verifiedBadge,
  yamlInput,
} from '../support/tools-screen.ts'
import { expect, needsDocker, openScreen, test, WHILE_PREPARING } from '../support/window.ts'

/** Its install list is new to the engine, and needs no network. */
async function addTotals(workspace, more = '') {
  needsDocker()
  await ensureBaseImage()
  await workspace.configure({ sandbox: { image: testBaseImage } })
  await workspace.write(
    'tools/totals/total.sh',
    `#!/bin/bash\nawk -F, 'NR > 1 { sum += $2 } END { print "Total:", sum }' "$1"\n`,
  )
  await workspace.write(
    'tools/totals.yaml',
    `name: totals
description: Adds up the amounts in a CSV file.
install_commands:
  - mkdir -p /opt/totals
  - echo "totals 1.4 (build ${randomUUID().slice(0, 8)})" | tee /opt/totals/version
verify_commands:
  - cat /opt/totals/version
files_to_copy:
  - src: totals/total.sh
    dest: /usr/local/bin/total
setup_commands:
  - export CURRENCY=EUR
uninstall_commands:
  - rm -r /opt/totals
usage_instructions_to_llm: |
  \`total FILE\` adds up the second column of a CSV file.
${more}`,
  )
}

const output = (page) => page.getByRole('region', { name: 'Verify output' })
const shell = (page) => page.getByRole('region', { name: 'Sandbox terminal' })

async function openTerminal(page) {
  await button(page, 'Open terminal').click()
  await expect(page.getByText('Shift+Tab leaves')).toBeVisible(WHILE_PREPARING)
}

async function enter(page, command) {
  await shell(page).getByRole('textbox').focus()
  await page.keyboard.insertText(command)
  await page.keyboard.press('Enter')
}

test('Verify marks each command, skips an unchanged install, and is remembered until an edit', async ({
  workspace,
  launch,
}) => {
  await addTotals(workspace)
  const first = await launch()
  await openTool(first.page, 'totals')
  await openTab(first.page, 'YAML')
  await button(first.page, 'Verify').click()
  await expect(verifiedBadge(first.page)).toBeVisible(WHILE_PREPARING)
  await expectMarks(first.page, ...Array(6).fill('Passed'))
  await expect(output(first.page)).toContainText('$ rm -r /opt/totals')
  await checkScreen(first.page, 'tools-verified')
  await first.app.close()

  const { page } = await launch()
  await openTool(page, 'totals')
  await expect(verifiedBadge(page)).toBeVisible()
  await field(page, 'verify command 1').fill('test -s /opt/totals/version')
  await expect(verifiedBadge(page)).toBeHidden()

  await button(page, 'Verify').click()
  await expect(verifiedBadge(page)).toBeVisible(WHILE_PREPARING)
  await expectMarks(page, 'Already installed', 'Already installed', ...Array(4).fill('Passed'))
  await expect(output(page)).toContainText('$ test -s')
  await expect(output(page)).not.toContainText('mkdir')

  await chooseAction(page, 'Rebuild')
  await expectMarks(page, ...Array(6).fill('Passed'))
  await expect(button(page, 'Verify')).toBeVisible()
  expect(await leftovers(workspace.home)).toEqual([])
})

test('a failure jumps to its line, and a slow command can be stopped', async ({ workspace, launch }) => {
  await addTotals(workspace)
  const { page } = await launch()
  await openTool(page, 'totals')
  const cursor = page.getByRole('note', { name: 'Cursor' })

  await field(page, 'file 1, from').fill('totals/lost.sh')
  await button(page, 'Verify').click()
  await expect(alert(page)).toContainText('lost.sh, which does not exist')
  await expect(cursor).toHaveText('Line 9')

  await openTab(page, 'Form')
  await field(page, 'file 1, from').fill('totals/total.sh')
  await field(page, 'verify command 1').fill('totals --version')
  await button(page, 'Verify').click()
  await expect(alert(page)).toContainText('status 127', WHILE_PREPARING)
  await expectMarks(page, 'Passed', 'Passed', 'Failed', 'Not run', 'Not run', 'Not run')
  await expect(output(page)).toContainText('totals: command not found')
  await expect(cursor).toHaveText('Line 7')
  await expect(yamlInput(page)).toBeFocused()
  await checkState(page, 'tools-failed')

  await page.keyboard.press('Shift+End')
  await page.keyboard.type('expr 600 + 66; sleep 600')
  await button(page, 'Verify').click()
  await expect(output(page)).toContainText('666')
  await expectMarks(page, 'Already installed', 'Already installed', 'Running', 'Not run', 'Not run', 'Not run')
  await button(page, 'Stop').click()
  await expect(page.getByText('Stopped', { exact: true })).toBeVisible()
  await expect(verifiedBadge(page)).toBeHidden()
  expect(await leftovers(workspace.home)).toEqual([])
})

test('Try it is a real terminal, on a copy of a file, with secrets masked', async ({ workspace, launch }) => {
  await addTotals(workspace, 'env_variables: [LEDGER_TOKEN]\n')
  const expenses = join(workspace.folder, 'expenses.csv')
  await writeFile(expenses, 'item,amount\nTrain,42\nHotel,158\n')
  const { app, page } = await launch(undefined, { LEDGER_TOKEN: 'tok-5512-very-private' })
  const asked = await answerQuestions(app, 'yes')
  await openTool(page, 'totals')
  await openTab(page, 'Try it')
  await dropOn(page.getByText('Drop a file here'), expenses)
  await expect(button(page, 'expenses.csv')).toBeVisible()
  await checkState(page, 'tools-try-empty')
  await openTerminal(page)
  expect(await asked()).toEqual([expect.stringContaining('LEDGER_TOKEN')])

  await page.keyboard.type('total exp\t\n')
  await expect(shell(page)).toContainText('Total: 200')
  await enter(page, 'echo $CURRENCY $LEDGER_TOKEN; grep --color Hotel expenses.csv; rm expenses.csv')
  await expect(shell(page)).toContainText('EUR [secret]')
  const colourOf = (text) =>
    shell(page)
      .getByText(text, { exact: true })
      .evaluate((span) => getComputedStyle(span).color)
  await expect.poll(async () => (await colourOf('Hotel')) !== (await colourOf(',158'))).toBe(true)
  await checkScreen(page, 'tools-try')
  expect(await readFile(expenses, 'utf8')).toContain('Hotel')

  await enter(page, 'echo $(grep CapEff /proc/self/status) / $(ls /sys/class/net | grep -c eth) cards')
  await expect(shell(page)).toContainText('CapEff: 0000000000000000 / 0 cards')

  await enter(page, 'yes flood')
  await expect(shell(page)).toContainText('floodflood')
  await page.keyboard.press('Control+c')
  await enter(page, 'echo status=$?')
  await expect(shell(page)).toContainText('status=130')

  await openScreen(page, 'Runs')
  await openScreen(page, 'Tools')
  const rows = shell(page).locator('.xterm-rows > div')
  const before = await rows.count()
  await page.setViewportSize({ width: 1100, height: 640 })
  await expect(rows).not.toHaveCount(before)
  await enter(page, 'echo rows=$(stty size)')
  await expect(shell(page)).toContainText(`rows=${await rows.count()} `)

  await page.keyboard.press('Shift+Tab')
  await expect(button(page, 'Hide this panel')).toBeFocused()
  await shell(page).getByRole('textbox').press('Control+d')
  await expect(page.getByText('The terminal is closed.')).toBeVisible()
  expect(await leftovers(workspace.home)).toEqual([])
})

test('closing the terminal, reloading and quitting each leave no container', async ({ workspace, launch }) => {
  await addTotals(workspace)
  const { app, page } = await launch()
  await openTool(page, 'totals')
  await openTab(page, 'Try it')
  await answerOpenDialog(app, join(workspace.folder, 'equipment-loan.png'))
  await button(page, 'Choose a file…').click()
  await expect(button(page, 'equipment-loan.png')).toBeVisible()

  for (const end of [() => button(page, 'Close terminal').click(), () => page.reload(), () => app.close()]) {
    await openTerminal(page)
    expect(await leftovers(workspace.home)).toHaveLength(1)
    await end()
    await expect.poll(() => leftovers(workspace.home)).toEqual([])
  }
})

test('without Docker, a script still verifies, and Try it says what it needs', async ({ workspace, launch }) => {
  await workspace.configure({ sandbox: { kind: 'auto' } })
  const { page } = await launch(undefined, { DOCKER_HOST: `unix://${join(workspace.home, 'absent.sock')}` })
  await openScreen(page, 'Tools')
  await button(page, 'New tool').click()
  await page.getByRole('dialog').getByRole('textbox').fill('words')
  await page.getByRole('radio', { name: /A script of your own/ }).click()
  await button(page, 'Create').click()

  await button(page, 'Verify').click()
  await expect(verifiedBadge(page)).toBeVisible()
  await expect(output(page)).toContainText('2 two')

  await openTab(page, 'Try it')
  await button(page, 'Open terminal').click()
  await expect(alert(page)).toContainText('Try it needs Docker.')
  await alert(page).hover()
  await checkState(page, 'tools-no-docker')
})
