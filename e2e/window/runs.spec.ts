import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { containersUsing } from '../support/engine-state.ts'
import { startRun } from '../support/bots-screen.ts'
import { answerQuestions } from '../support/native.ts'
import { readTerminal } from '../support/terminal.ts'
import { expect, needsDocker, openScreen, test, WHILE_PREPARING } from '../support/window.ts'

needsDocker()

const waitForGo =
  'cat /proc/self/mountinfo > mounts; echo "step $((0 + 1))"; until [ -e go ]; do sleep 0.1; done; echo "step $((1 + 1))"'
const waiter = ({ turn }) => (turn === 0 ? { text: 'Waiting for the file.', command: waitForGo } : { text: 'It came.' })

/** Another is kept warm for the next run. Docker mounts /etc/hostname from a folder named after the container. */
async function containersOfRun(folder) {
  const mounts = await readFile(join(folder, 'mounts'), 'utf8')
  return (await containersUsing(folder)).filter(({ Id }) => mounts.includes(Id))
}

/** The folder is mounted directly, so that the test and the command can pass each other files. */
async function startWaiting(launch, workspace) {
  const { folder } = workspace
  await workspace.write('agents/writing.md', '---\nname: Writing\naccess: read-write\n---\nDo as you are asked.\n')
  const launched = await launch(waiter)
  await answerQuestions(launched.app, 'yes')
  await startRun(launched, { folder, task: 'Wait for a file' })
  await expect(launched.page.getByRole('region', { name: 'Terminal' })).toContainText('step 1', WHILE_PREPARING)
  expect(await containersOfRun(folder)).toHaveLength(1)
  return launched
}

test('Stop ends a command that is running and leaves its container stopped', async ({ workspace, launch }) => {
  const { page, model } = await startWaiting(launch, workspace)

  await page.getByRole('button', { name: 'Stop', exact: true }).click()

  await expect(page.getByRole('status')).toHaveText('Stopped')
  await expect(page.getByRole('region', { name: 'Runs' }).getByRole('img', { name: 'Stopped' })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Stop', exact: true })).toBeHidden()
  await expect.poll(() => containersOfRun(workspace.folder)).toMatchObject([{ State: 'exited' }])
  expect(model.requests).toHaveLength(1)
})

test('a reload in the middle of a run loses nothing and repeats nothing', async ({ workspace, launch }) => {
  const { page } = await startWaiting(launch, workspace)

  await page.reload()
  await expect(page.getByRole('status')).toHaveText('Running')
  await writeFile(join(workspace.folder, 'go'), '')

  await expect(page.getByRole('region', { name: 'Result' })).toContainText('It came.')
  await expect(page.getByRole('region', { name: 'Steps' }).getByText('Waiting for the file.')).toHaveCount(1)
  expect((await readTerminal(page)).match(/step \d/g)).toEqual(['step 1', 'step 2'])
})

test('quitting removes the container, and the run is there at the next start', async ({ workspace, launch }) => {
  const { app } = await startWaiting(launch, workspace)

  await answerQuestions(app, 'yes')
  await app.close()
  expect(await containersUsing(workspace.folder)).toEqual([])

  const { page } = await launch()
  await openScreen(page, 'Runs')
  await expect(page.getByRole('status')).toHaveText('Stopped')
  await expect(page.getByRole('region', { name: 'Terminal' })).toContainText('step 1')
})

test('a reply is shown while it is still arriving', async ({ workspace, launch }) => {
  const launched = await launch(() => ({ text: 'So far I have found', hang: 'mid-stream' }))

  await startRun(launched, { folder: workspace.folder, task: 'Think aloud' })

  await expect(launched.page.getByRole('region', { name: 'Steps' })).toContainText('So far I have', WHILE_PREPARING)
  await expect(launched.page.getByRole('status')).toHaveText('Running')
})

test('a run that fails says why and what to do', async ({ workspace, launch }) => {
  const launched = await launch(() => ({ status: 401 }))

  await startRun(launched, { folder: workspace.folder, task: 'Use a key that has expired' })

  await expect(launched.page.getByRole('status')).toHaveText('Failed', WHILE_PREPARING)
  await expect(launched.page.getByRole('alert')).toContainText(/The run failed.*key.*OPENAI_API_KEY/s)
})

test("a model's HTML and images stay text, and its links open outside on a click", async ({ workspace, launch }) => {
  const launched = await launch(() => ({
    text: `**Bold** <b>raw</b> ![chart](${launched.model.url}/chart.png) [web](${launched.model.url}/page) [local](file:///notes.txt)`,
  }))
  const { app, page, model } = launched
  await app.evaluate(({ shell }) => {
    globalThis.opened = []
    shell.openExternal = async (url) => void globalThis.opened.push(url)
  })

  await startRun(launched, { folder: workspace.folder, task: 'Report' })

  const result = page.getByRole('region', { name: 'Result' })
  await expect(result).toContainText('Bold <b>raw</b> [image: chart] web local', WHILE_PREPARING)
  await expect(result.locator('strong')).toHaveText('Bold')
  await expect(result.locator('b, img')).toHaveCount(0)
  await expect(result.getByRole('link')).toHaveText(['web'])
  await result.getByRole('link').click()
  await expect.poll(() => app.evaluate(() => globalThis.opened)).toEqual([`${model.url}/page`])
})
