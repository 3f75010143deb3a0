import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { cliWith, commands } from './support/cli.ts'
import { baseImage, installNetwork, skipDocker } from './support/docker.ts'
import { sampleForm } from './support/sample-form.ts'
import { scratchFolder } from './support/scratch.ts'

async function answer(tool: string, files, ...script: string[]) {
  const config = `[sandbox]\nkind = "docker"\nbase_image = "${baseImage}"\ninstall_network = "${installNetwork}"`
  const { botyard } = await cliWith(commands(...script), { files: { 'config.toml': config } })
  const flags = ['--bot', 'reading', '--model', 'openai/scripted', '--tool', tool, '--folder', scratchFolder(files)]
  const { stdout, stderr, status } = await botyard('run', 'Go', ...flags)
  expect(status, stderr.slice(-2000)).toBe(0)
  return stdout
}

describe.skipIf(skipDocker)('on the default image', { timeout: 420_000 }, () => {
  test('tesseract_ocr reads each page of a PDF', async () => {
    const makePdf = 'tesseract form.png one pdf && pdfunite one.pdf one.pdf "two pages.pdf"'
    const text = await answer(
      'tesseract_ocr',
      { 'form.png': readFileSync(sampleForm.image) },
      makePdf,
      'ocr "two pages.pdf"',
    )
    expect(text).toMatch(/48213.*next page.*48213/s)
  })

  test('cscope finds a caller', async () => {
    const files = { 'src/main.c': 'int helper(void)\n{\n  return 1;\n}\n\nint main(void)\n{\n  return helper();\n}\n' }
    expect(await answer('cscope', files, 'cscope -d -f /tmp/cscope.out -L -3 helper')).toContain('src/main.c main 8')
  })
})
