import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmod, readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { electronFlags } from '../../scripts/setup/electron-runtime.js'
import { root } from '../../scripts/setup/shell.js'
import { answerQuestions, chooseMenuItem } from '../support/native.ts'
import { expect, needsDocker, test } from '../support/window.ts'

const call = (page, method, input) => page.evaluate((args) => window.botyard.call(...args), [method, input])
const boundsOf = (app) => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds())
const closeWindow = (app) => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())

test('the menus, and the keyboard alone, reach each screen', async ({ launch }) => {
  const { app, page } = await launch()
  const current = page.getByRole('navigation').locator('[aria-current=page]')
  for (const screen of ['Bots', 'Tools', 'Runs', 'Automations', 'Settings', 'Forms']) {
    await chooseMenuItem(app, screen)
    await expect(current).toHaveText(screen)
  }

  await page.reload()
  await current.waitFor()
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key)
  await expect(current).toHaveText('Bots')
})

test('the window comes back where it was, and on a screen that exists', async ({ workspace, launch }) => {
  const first = await launch()
  await first.app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].setBounds({ x: 40, y: 50, width: 1100, height: 720 }),
  )
  await expect.poll(() => boundsOf(first.app)).toMatchObject({ width: 1100, height: 720 })
  await first.app.close()
  const second = await launch()
  expect(await boundsOf(second.app)).toMatchObject({ x: 40, width: 1100, height: 720 })
  await second.app.close()

  const bounds = { x: 90_000, y: 0, width: 1100, height: 720 }
  await workspace.write('window/place.json', JSON.stringify({ version: 1, maximized: false, bounds }))
  expect((await boundsOf((await launch()).app)).x).toBeLessThan(10_000)
})

test('a second start hands over to the first', async ({ launch }) => {
  const { app } = await launch()
  const env = await app.evaluate(({ app }) => {
    app.on('second-instance', () => (globalThis.handedOver = true))
    return { ...process.env }
  })
  const second = spawn(process.env.BOTYARD_TEST_ELECTRON, [root, ...electronFlags], { env, stdio: 'ignore' })
  expect((await once(second, 'exit'))[0]).toBe(0)
  expect(await app.evaluate(() => globalThis.handedOver)).toBe(true)
  expect(app.windows()).toHaveLength(1)
})

test('closing with a run going asks first, and then stops the run and keeps it', async ({ workspace, launch }) => {
  await workspace.configure({ sandbox: { kind: 'builtin' } })
  const { app, page, model } = await launch(() => ({ hang: true }))
  const { runId } = (
    await call(page, 'bots.run', { bot: 'reading', task: 'Wait', changes: { model: 'openai/scripted' } })
  ).value
  await expect.poll(() => model.requests.length).toBe(1)
  const lastEvent = async () =>
    JSON.parse((await readFile(join(workspace.home, 'runs', runId, 'events.jsonl'), 'utf8')).trim().split('\n').at(-1))

  const asked = await answerQuestions(app, 'cancel')
  await closeWindow(app)
  await expect.poll(asked).toEqual([expect.stringContaining('A bot is still working')])
  expect(page.isClosed()).toBe(false)
  expect(await lastEvent()).toMatchObject({ type: 'reply.started' })

  await answerQuestions(app, 'yes')
  await Promise.all([app.waitForEvent('close'), closeWindow(app).catch(() => {})])
  expect(await lastEvent()).toMatchObject({ type: 'run.finished', outcome: 'stopped' })
  expect(await readdir(join(workspace.home, 'active'))).toEqual([])
})

test('told to end by the system, it asks nothing, and stops the run and keeps it', async ({ workspace, launch }) => {
  test.skip(process.platform === 'win32', 'Windows has no signals')
  await workspace.configure({ sandbox: { kind: 'builtin' } })
  const { app, page, model } = await launch(() => ({ hang: true }))
  await call(page, 'bots.run', { bot: 'reading', task: 'Wait', changes: { model: 'openai/scripted' } })
  await expect.poll(() => model.requests.length).toBe(1)

  const ended = once(app.process(), 'exit')
  process.kill(await app.evaluate(() => process.pid), 'SIGTERM')
  expect(await ended).toEqual([0, null])
  expect(await readdir(join(workspace.home, 'active'))).toEqual([])
})

test("started with a bare PATH, it finds the programs and the Docker of the user's shell", async ({
  workspace,
  launch,
}) => {
  needsDocker()
  test.skip(process.platform === 'win32', 'Windows gives every program the same PATH')
  const HOME = join(workspace.home, 'user')
  const { DOCKER_HOST = '' } = process.env
  const profile = `export PATH="$HOME/node/bin:$PATH" DOCKER_HOST='${DOCKER_HOST}'\n`
  for (const name of ['.bash_profile', '.zprofile', '.profile']) await workspace.write(`user/${name}`, profile)
  await workspace.write('user/node/bin/npx', '#!/bin/sh\necho from the profile\n')
  await chmod(join(HOME, 'node/bin/npx'), 0o755)

  const { app, page } = await launch(undefined, {
    HOME,
    PATH: '/usr/bin:/bin',
    TERM: undefined,
    DOCKER_HOST: undefined,
  })
  expect((await call(page, 'settings.docker')).value).toMatchObject({
    ready: true,
    host: expect.stringContaining(DOCKER_HOST),
  })
  const npx = await app.evaluate(() =>
    process.getBuiltinModule('child_process').execFileSync('npx', { encoding: 'utf8' }),
  )
  expect(npx).toBe('from the profile\n')
})
