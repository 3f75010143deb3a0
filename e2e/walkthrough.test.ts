import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { containersUsing } from './support/engine-state.ts'
import { formReader } from './support/form-reader.ts'
import { startModelServer } from './support/model-server.ts'
import { sampleForm } from './support/sample-form.ts'
import { createTestWorkspace } from './support/test-workspace.ts'

const cli = fileURLToPath(new URL('../out/main/cli.js', import.meta.url))

test.skipIf(process.env.BOTYARD_TEST_SKIP_DOCKER === '1')(
  'botyard run has the Writing bot read a scanned form with Tesseract',
  { timeout: 420_000 },
  async () => {
    const workspace = await createTestWorkspace()
    const model = await startModelServer(formReader)
    onTestFinished(workspace.remove)
    onTestFinished(model.close)

    const options = ['--bot', 'writing', '--model', 'anthropic/scripted', '--tool', 'tesseract_ocr', '--json']
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      [cli, 'run', sampleForm.task, '--folder', workspace.folder, ...options],
      { env: { ...process.env, ...model.env, BOTYARD_HOME: workspace.home } },
    )

    expect(JSON.parse(stdout)).toEqual({
      status: true,
      result: expect.stringContaining('7 fields'),
      error: null,
      runId: expect.any(String),
    })
    expect(stderr).toContain('ocr equipment-loan.png --words')
    const saved = JSON.parse(await readFile(join(workspace.folder, sampleForm.output), 'utf8'))
    expect(saved.fields).toMatchObject(sampleForm.fields)
    expect(await containersUsing(workspace.folder)).toEqual([])
  },
)
