import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { checkState } from '../support/screen-check.ts'
import { fixtureOf } from '../support/stored-fixture.ts'
import { alert, openTool } from '../support/tools-screen.ts'
import { expect, openScreen, test } from '../support/window.ts'

const PLACE = 'window/place.json'
const boundsOf = (app) => app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds())

test('the window takes its place from version 1, and leaves newer files alone', async ({ workspace, launch }) => {
  const place = await readFile(join(fixtureOf(1), 'workspace', PLACE), 'utf8')
  await workspace.write(PLACE, place)
  await workspace.write('tools/later.yaml', 'botyard_version: 99\nname: later\n')
  const { app, page } = await launch()
  expect(await boundsOf(app)).toMatchObject({ x: 40, width: 1100, height: 720 })

  await openTool(page, 'later')
  await expect(alert(page)).toContainText('saved by a newer Botyard')
  await expect(page.getByRole('tab', { name: 'YAML' })).toHaveCount(0)
  await checkState(page, 'tools-newer')

  const newer = place.replace('"version":1', '"version":99')
  await workspace.write(PLACE, newer)
  await app.close()
  expect(await readFile(join(workspace.home, PLACE), 'utf8')).toBe(newer)
})

test('a run from a newer Botyard is listed with the cause', async ({ workspace, launch }) => {
  await workspace.write('runs/20270101-101109-93243f/events.jsonl', '{"version":99,"type":"run.started"}\n')
  const { page } = await launch()
  await openScreen(page, 'Runs')
  await expect(page.getByRole('main').getByRole('alert')).toContainText(/1 cannot be opened.*newer Botyard/s)
  await checkState(page, 'runs-newer')
})
