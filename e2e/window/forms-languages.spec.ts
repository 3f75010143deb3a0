import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { gunzipSync } from 'node:zlib'
import { button, openForm, valueOf } from '../support/forms-screen.ts'
import { answerOpenDialog } from '../support/native.ts'
import { modelHub, withoutModels } from '../support/ocr-models.ts'
import { checkScreen, checkState } from '../support/screen-check.ts'
import { openSettings } from '../support/settings-screen.ts'
import { expect, test } from '../support/window.ts'

const packed = createRequire(import.meta.url).resolve('@tesseract.js-data/deu/4.0.0_best_int/deu.traineddata.gz')

test('a language is downloaded, removed and added from a file', async ({ workspace, launch }) => {
  const server = createServer(({ url }, response) => {
    if (url === '/deu.traineddata') response.end(gunzipSync(readFileSync(packed)))
    else if (url === '/ita.traineddata') response.write('It never ends')
    else response.writeHead(503).end()
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  server.unref()
  await workspace.configure({ forms: { languages_url: `http://127.0.0.1:${server.address().port}` } })
  const { app, page } = await launch()
  await openSettings(page, 'Languages')
  const installed = page.getByRole('region', { name: 'Languages that are read' }).getByRole('listitem')
  async function download(name) {
    await page.getByRole('combobox', { name: 'Language to add' }).click()
    await page.getByRole('option', { name, exact: true }).click()
    await button(page, 'Download').click()
  }

  await download('French')
  await expect(page.getByRole('alert')).toContainText('could not be downloaded')
  await download('Italian')
  await expect(page.getByText('Italian: 13 bytes')).toBeVisible()
  await button(page, 'Cancel').click()
  await download('German')
  await expect(installed).toHaveText([/English/, /German/])
  await expect(installed.last()).toContainText('The OCR models already read this language')
  await checkScreen(page, 'settings-languages')

  await button(page, 'Remove').click()
  await page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click()
  await expect(installed).toHaveText([/English/])
  await answerOpenDialog(app, packed)
  await button(page, 'Add from a file…').click()
  await expect(installed).toHaveText([/English/, /German/])
})

test('the first read shows the download of the OCR models, and goes on without them when it fails', async ({
  workspace,
  launch,
}) => {
  const hub = await modelHub()
  const server = createServer().listen(0, '127.0.0.1')
  await once(server.unref(), 'listening')
  const held = new Promise((hold) =>
    server.on('request', (request, response) =>
      request.url.startsWith('/rec') ? hold(response) : hub(request, response),
    ),
  )
  const { page } = await launch(undefined, withoutModels(workspace.folder, `http://127.0.0.1:${server.address().port}`))
  await button(page, 'Try a sample').click()
  await expect(page.getByRole('progressbar', { name: 'OCR models' })).toHaveAttribute('aria-valuenow', '31')
  await checkState(page, 'forms-model-download')

  const response = await held
  response.writeHead(503).end()
  await openForm(page, 'supplier-northfield.jpg')
  await expect(page.getByRole('progressbar', { name: 'OCR models' })).toBeHidden()
  await expect(page.getByText(/Handwriting will not be read.*status 503.*botyard forms models/)).toBeVisible()
  await expect(valueOf(page, 'Company name')).toHaveValue(/Northfield/)
  await checkState(page, 'forms-no-handwriting')
})
