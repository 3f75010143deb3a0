import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { botRow, pickFolder, runTask, startRun } from '../support/bots-screen.ts'
import { ensureBaseImage, leftovers } from '../support/docker.ts'
import { containersUsing } from '../support/engine-state.ts'
import { startModelServer } from '../support/model-server.ts'
import { answerQuestions } from '../support/native.ts'
import { botyard } from '../support/settings-screen.ts'
import { testBaseImage } from '../support/test-workspace.ts'
import { expect, needsDocker, openScreen, test } from '../support/window.ts'

test.use({ startOn: 'Bots' })

const llm = { provider: 'openai', model: 'scripted' }
const runsIn = async (workspace) =>
  (await readdir(join(workspace.home, 'runs'), { withFileTypes: true }).catch(() => [])).filter((entry) =>
    entry.isDirectory(),
  )
const problemOn = (page) => page.getByRole('form', { name: /^Run / }).getByRole('alert')

async function backToBots(page) {
  await expect(page.getByRole('textbox', { name: 'Job description' })).toBeHidden()
  await openScreen(page, 'Bots')
}

/** No container is warmed until a run has built its image. */
async function cacheImage({ home }) {
  const model = await startModelServer(() => ({ text: 'Done.' }))
  const { status, stderr } = await botyard(home, model.env, 'run', 'Anything', '--bot', 'reading')
  await model.close()
  expect(status, stderr).toBe(0)
}

test('a run takes the warm container, another is warmed, and quitting removes it', async ({ workspace, launch }) => {
  needsDocker()
  await ensureBaseImage()
  await workspace.configure({ llm, sandbox: { image: testBaseImage } })
  await cacheImage(workspace)
  await workspace.write('agents/sloppy.md', '---\naccess: everything\n---\n')
  let seen
  const launched = await launch(({ turn, lastObservation }) => {
    seen = lastObservation
    return turn === 0 ? { command: 'cat /proc/self/mountinfo' } : { text: 'Done.' }
  })
  const { app, page } = launched
  const poll = (read) => expect.poll(read, { timeout: 30_000 })
  const running = async () =>
    (await containersUsing(workspace.folder)).filter(({ State }) => State === 'running').map(({ Id }) => Id)

  await botRow(page, 'Writing').click()
  await pickFolder(launched, workspace.folder)
  await poll(running).toHaveLength(1)
  await botRow(page, 'sloppy.md').click()
  await poll(() => leftovers(workspace.home)).toEqual([])
  await botRow(page, 'Writing').click()
  await poll(running).toHaveLength(1)
  const [warm] = await running()

  // Docker mounts /etc/hostname from a folder named after the container.
  await runTask(page, 'Where are you?')
  await poll(() => seen).toContain(warm)
  await poll(running).toEqual([expect.not.stringContaining(warm)])

  await answerQuestions(app, 'yes')
  await app.close()
  expect(await leftovers(workspace.home)).toEqual([])
})

test('a tool that wants a secret or an outside file is asked about once', async ({ workspace, launch }) => {
  await workspace.configure({ llm, sandbox: { kind: 'builtin' } })
  const outside = join(workspace.home, 'notes.txt')
  await workspace.write('notes.txt', 'Notes')
  const tool = `name: mailer
env_variables: [MAIL_TOKEN]
files_to_copy: [{src: ../notes.txt, dest: /data/notes.txt}]
usage_instructions_to_llm: Send mail.
`
  await workspace.write('tools/mailer.yaml', tool)
  const launched = await launch(undefined, { MAIL_TOKEN: 'made-up-token' })
  const { app, page } = launched

  let asked = await answerQuestions(app, 'cancel')
  await startRun(launched, { folder: workspace.folder, task: 'Send it.', tools: ['mailer'] })
  await expect(problemOn(page)).toContainText('was not allowed')
  expect(await asked()).toEqual([expect.stringContaining(`the secret MAIL_TOKEN\n• a copy of ${outside}`)])
  expect(await runsIn(workspace)).toHaveLength(0)

  asked = await answerQuestions(app, 'yes')
  for (const task of ['First', 'Second']) {
    await runTask(page, task)
    await backToBots(page)
  }
  expect(await asked()).toHaveLength(1)

  await workspace.write('tools/mailer.yaml', `${tool}setup_commands: [echo changed]\n`)
  await runTask(page, 'Third')
  await backToBots(page)
  expect(await asked()).toHaveLength(2)
  expect(await runsIn(workspace)).toHaveLength(3)
})

test('a home folder is asked about', async ({ workspace, launch }) => {
  await workspace.configure({ llm, sandbox: { kind: 'builtin' } })
  const launched = await launch(undefined, { HOME: workspace.folder })
  const { app, page } = launched

  const asked = await answerQuestions(app, 'cancel')
  await startRun(launched, { folder: workspace.folder, task: 'Look around.' })
  await expect(problemOn(page)).toContainText('far more than a bot needs')
  expect(await asked()).toEqual([expect.stringContaining(`everything in ${workspace.folder}`)])
  expect(await runsIn(workspace)).toHaveLength(0)

  await answerQuestions(app, 'yes')
  await runTask(page, 'Look around.')
  await expect.poll(() => runsIn(workspace)).toHaveLength(1)
})
