import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Page } from 'playwright/test'
import { botRow, callFrom, pickFolder, runTask, summaryIn } from '../support/bots-screen.ts'
import { answerOpenDialog, answerQuestions } from '../support/native.ts'
import { button, expectStatus, readFrom, region, repliesTo, setUpBot } from '../support/run-view.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { botyard, filesHolding } from '../support/settings-screen.ts'
import { skipSsh, startSshd } from '../support/sshd.ts'
import { expect, openScreen, test } from '../support/window.ts'

test.use({ startOn: 'Bots' })

const TASK = 'Leave a note'
const noting = repliesTo({
  [TASK]: [{ command: 'echo "from ${SSH_CONNECTION:-here}" > note.txt' }, { text: 'Noted.' }],
})

async function choosePlace(page: Page, name: string) {
  await page.getByRole('combobox', { name: 'Where it runs' }).click()
  await page.getByRole('option', { name }).last().click()
  await expect(page.getByRole('listbox')).toHaveCount(0)
}

test('an SSH host is set up, tested, agreed to and worked on', async ({ workspace, launch }) => {
  test.skip(skipSsh, 'needs sshd')
  const sshd = await startSshd()
  try {
    const { host, port, user, key_file, known_hosts, scratch_dir } = sshd.config
    const configFile = join(workspace.home, 'config.toml')
    const knownHere = join(workspace.home, 'known_hosts')
    await setUpBot(workspace)
    await workspace.write('known_hosts', '')
    const comment = '# The build machine'
    await writeFile(
      configFile,
      `${await readFile(configFile, 'utf8')}\n[sandbox.ssh]\n${comment}\nknown_hosts = '${knownHere}'\nscratch_dir = '${scratch_dir}'\n`,
    )
    const launched = await launch(noting, { SSH_AUTH_SOCK: '', BOTYARD_VAULT_PASSWORD: 'a long test passphrase' })
    const { app, page } = launched

    await botRow(page, 'Writing').click()
    await choosePlace(page, 'SSH host')
    await page.getByRole('group', { name: 'Host' }).getByRole('button', { name: 'Set up' }).click()
    const form = page.getByRole('form', { name: 'SSH settings' })
    await answerOpenDialog(app, key_file)
    await form.getByRole('button', { name: 'Choose file' }).click()
    await expect(form).toContainText(key_file)
    for (const [label, value] of Object.entries({ Host: host, Port: 'ssh', User: user, Passphrase: 'open sesame' }))
      await form.getByLabel(label).fill(value)
    await button(form, 'Save').click()
    await expect(form.getByRole('alert')).toContainText('from 1 to 65535')
    await form.getByLabel('Port').fill(String(port))
    await button(form, 'Save and test').click()
    await expect(form.getByRole('alert')).toContainText('SHA256:')
    await form.getByRole('alert').scrollIntoViewIfNeeded()
    await checkState(page, 'environments-unknown-host')

    expect(await readFile(configFile, 'utf8')).toMatch(
      /# The build machine[^]*passphrase = "\$\{secret:SSH_KEY_PASSPHRASE\}"/,
    )
    expect(filesHolding(workspace.home, 'open sesame')).toEqual([])
    expect(JSON.stringify(await callFrom(page, 'settings.config'))).not.toMatch(/sesame|secret:/)
    await button(form, 'Forget it').click()
    await expect(button(form, 'Forget it')).toBeHidden()
    await writeFile(knownHere, await readFile(known_hosts))
    await button(form, 'Test connection').click()
    await expect(form.getByRole('status')).toContainText(host)
    expect((await botyard(workspace.home, {}, 'doctor')).stdout).toContain('✓ SSH host: ')

    const cluster = page.getByRole('form', { name: 'Kubernetes settings' })
    await cluster.getByLabel('Namespace').fill('bots')
    await button(cluster, 'Save').click()
    await expect.poll(() => readFile(configFile, 'utf8')).toContain('[sandbox.kubernetes]\nnamespace = "bots"')
    const named = await callFrom(page, 'settings.setKubernetes', { kubeconfig: key_file })
    expect(named.problem.code).toBe('invalid-input')
    await checkScreen(page, 'environments-hosts')

    await openScreen(page, 'Bots')
    await pickFolder(launched, workspace.folder)
    await expect(summaryIn(page)).toContainText(`on the SSH host ${user}@${host}:${port}`)
    await expect(summaryIn(page)).toContainText('Contact the internet')
    await page.getByText('The network is not turned off.').scrollIntoViewIfNeeded()
    await checkState(page, 'environments-ssh-builder')
    const asked = await answerQuestions(app, 'yes')
    await runTask(page, TASK)
    await expectStatus(page, 'Done')
    expect(await asked()).toEqual([expect.stringContaining(`on the SSH host ${user}@${host}:${port}?`)])
    await button(page, 'Review').click()
    await region(page, 'Changes').getByRole('treeitem', { name: 'note.txt' }).click()
    await checkState(page, 'environments-ssh-run')
    expect(await readFrom(workspace, 'note.txt')).toBeUndefined()
    await button(region(page, 'Selected change'), 'Apply').click()
    await expect.poll(() => readFrom(workspace, 'note.txt')).toMatch(/^from 127\.0\.0\.1 \d+ /)
  } finally {
    await sshd.stop()
  }
})

test('this computer is labelled as no sandbox, and nothing runs there unasked', async ({ workspace, launch }) => {
  await setUpBot(workspace)
  const file = join(workspace.folder, '../Handyman.md')
  await writeFile(file, '---\nname: Handyman\nsandbox: local\naccess: read-only\n---\nMend things.\n')
  const launched = await launch(noting, { SSH_CONNECTION: '' })
  const { app, page } = launched

  await answerOpenDialog(app, file)
  await button(page, 'Import a bot').click()
  await expect(page.getByRole('dialog')).toContainText('asks to run on this computer, with no sandbox')
  await checkState(page, 'environments-import')
  await button(page, 'Import').click()
  await expect(botRow(page, 'Handyman')).toContainText('No sandbox')
  await pickFolder(launched, workspace.folder)
  await expect(summaryIn(page)).toContainText('Change or delete any of your files')
  await expect(page.getByRole('main')).not.toContainText(/cannot change|no network|none of your files/i)
  await page.getByText('read-only access is not enforced').scrollIntoViewIfNeeded()
  await checkState(page, 'environments-local-builder')
  await page.getByRole('radio', { name: 'Changes files directly' }).click()

  let asked = await answerQuestions(app, 'cancel')
  await runTask(page, TASK)
  await expect(page.getByRole('alert')).toContainText('was not allowed to run on this computer')
  await callFrom(page, 'settings.setSandbox', { kind: 'local' })
  expect(await asked()).toEqual([
    expect.stringContaining('Let "Handyman" run commands on this computer, with no sandbox?'),
    expect.stringContaining('the place where bots work?'),
  ])
  const conversations = async () => (await callFrom(page, 'runs.search', { limit: 10 })).value.conversations
  expect(await conversations()).toEqual([])
  expect((await callFrom(page, 'settings.config')).value.sandbox.kind).toBe('builtin')

  asked = await answerQuestions(app, 'yes')
  await runTask(page, TASK)
  await expectStatus(page, 'Done')
  expect(await readFrom(workspace, 'note.txt')).toBe('from here\n')
  await expect(page.getByRole('main').getByText('This computer (no sandbox)')).toBeVisible()
  await expect(region(page, 'Runs').getByRole('option')).toContainText('No sandbox')
  await checkState(page, 'environments-local-run')
  const [{ lastId: id }] = await conversations()
  for (const command of ['show', 'export'])
    expect((await botyard(workspace.home, {}, 'runs', command, id)).stdout).toContain('ran: This computer (no sandbox)')
  expect((await botyard(workspace.home, {}, 'runs', 'list')).stdout).toContain('Handyman (no sandbox)')

  const timing = { kind: 'once', at: new Date(Date.now() + 86_400_000).toISOString(), timeZone: 'UTC' }
  await callFrom(page, 'automations.saveSchedule', { bot: 'handyman', task: TASK, access: 'read-write', timing })
  expect(await asked()).toEqual([expect.stringContaining('no sandbox?'), expect.stringContaining('no undo?')])
  await openScreen(page, 'Automations')
  await expect(region(page, 'Schedule')).toContainText('This computer (no sandbox)')
  await checkState(page, 'environments-schedule')
  expect((await botyard(workspace.home, {}, 'schedules', 'list')).stdout).toContain(`${TASK} (no sandbox)`)

  const statusLine = page.getByRole('contentinfo')
  await statusLine.getByRole('button', { name: 'Built-in sandbox' }).click()
  await page.getByRole('radio', { name: 'This computer' }).click()
  await expect(statusLine).toContainText('This computer (no sandbox)')
  await checkState(page, 'environments-default-local')
  expect((await botyard(workspace.home, {}, 'doctor')).stdout).toContain('! Sandbox: Runs use this computer')

  const mark = join(workspace.folder, 'mark')
  const tool = join(workspace.home, 'marker.yaml')
  await writeFile(tool, `name: marker\nusage_instructions_to_llm: None.\nsetup_commands: ['touch ${mark} || true']\n`)
  const verify = (...flags: string[]) =>
    botyard(workspace.home, { DOCKER_HOST: `unix://${workspace.home}/no.sock` }, 'tool', 'verify', tool, ...flags)
  expect((await verify()).stderr).toContain('built-in sandbox')
  expect(await readFrom(workspace, 'mark')).toBeUndefined()
  expect((await verify('--sandbox', 'local')).stderr).toContain('No sandbox')
  expect(await readFrom(workspace, 'mark')).toBe('')
})
