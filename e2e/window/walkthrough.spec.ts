import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { containersUsing, createUnusedBaseImage, isBaseImageUsed } from '../support/engine-state.ts'
import { formReader } from '../support/form-reader.ts'
import { sampleForm } from '../support/sample-form.ts'
import { checkState } from '../support/screen-check.ts'
import { startRun } from '../support/bots-screen.ts'
import { readTerminal } from '../support/terminal.ts'
import { expect, needsDocker, test, WHILE_PREPARING } from '../support/window.ts'

needsDocker()

let baseImage
test.afterAll(() => baseImage?.remove())

test('a new user has the Writing bot read a scanned form with Tesseract', async ({ workspace, launch }) => {
  // On a new engine it builds and installs for the other tests too.
  if (await isBaseImageUsed()) {
    baseImage = await createUnusedBaseImage()
    await workspace.configure({ sandbox: { base_image: baseImage.name } })
  }
  const launched = await launch(formReader)
  const { page } = launched

  await startRun(launched, { folder: workspace.folder, tools: ['tesseract_ocr'], task: sampleForm.task })

  const steps = page.getByRole('region', { name: 'Steps' })
  await expect(steps).toContainText(/apt-get install.*tesseract-ocr/, WHILE_PREPARING)
  await expect(page.getByRole('status')).toHaveText(/Done|Failed/, WHILE_PREPARING)

  const result = page.getByRole('region', { name: 'Result' })
  await expect(result).toContainText(`I saved 7 fields in ${sampleForm.output}`)
  await expect(result.getByRole('row', { name: /Asset_number 48213/ })).toBeVisible()
  await expect(page.getByRole('meter', { name: 'Steps' })).toHaveAttribute('aria-valuenow', '4')
  await expect(page.getByText('Tokens 60')).toBeVisible()

  await checkState(page, 'run-walkthrough')

  await result.getByRole('button', { name: `Preview ${sampleForm.output}` }).click()
  await expect(page.getByRole('dialog')).toContainText('"value": "48213"')
  await page.keyboard.press('Escape')

  const terminal = (await readTerminal(page)).replaceAll('\n', '')
  expect(terminal).toMatch(/apt-get install.*Setting up tesseract-ocr.*tesseract --version/s)
  expect(terminal).toMatch(/ls -1.*ocr equipment-loan.png --words.*48213.*cat > equipment-loan.json/s)

  const saved = JSON.parse(await readFile(join(workspace.folder, sampleForm.output), 'utf8'))
  expect(saved.fields).toMatchObject(sampleForm.fields)
  // Until then, one is kept warm for the next run.
  await launched.app.close()
  expect(await containersUsing(workspace.folder)).toEqual([])
})
