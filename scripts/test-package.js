import { whyNoDocker } from './setup/docker.js'
import { installIfNeeded } from './setup/project.js'
import { npm, runScript } from './setup/shell.js'
import { report, runPlaywright } from './setup/suites.js'

const PARTS = ['app', 'npm']

await runScript(async () => {
  const parts = process.argv.length > 2 ? process.argv.slice(2) : PARTS
  const unknown = parts.find((part) => !PARTS.includes(part))
  if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${PARTS.join(', ')}.`)
  installIfNeeded()
  if (parts.includes('app') && !process.env.BOTYARD_TEST_APP) {
    // Packaging would otherwise download the OCR models from their hub.
    const { createJiti } = await import('jiti')
    const setup = await createJiti(import.meta.url).import('../e2e/support/ocr-models.ts', { default: true })
    await setup()
    npm('run', 'package', '--', '--dir')
  }

  const noDocker = process.env.BOTYARD_TEST_SKIP_DOCKER === '1' ? 'as asked.' : await whyNoDocker()
  if (noDocker) process.env.BOTYARD_TEST_SKIP_DOCKER = '1'
  const specs = parts.map((part) => `${part}.spec.ts`)
  const counts = await runPlaywright(['--config=e2e/package/playwright.config.ts', ...specs])
  return report([counts], noDocker ? [`What needs Docker is skipped: ${noDocker}`] : [])
})
