import { whyNoDocker } from './setup/docker.js'
import { installIfNeeded } from './setup/project.js'
import { DOCKER_PACKAGES, installPackages, isRootOnDebian, whileRunning, WINDOW_PACKAGES } from './setup/services.js'
import { npm, runScript } from './setup/shell.js'
import { report, runPlaywright } from './setup/suites.js'

const PARTS = ['app', 'npm']

await runScript(async () => {
  const parts = process.argv.length > 2 ? process.argv.slice(2) : PARTS
  const unknown = parts.find((part) => !PARTS.includes(part))
  if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${PARTS.join(', ')}.`)
  const skipsDocker = process.env.BOTYARD_TEST_SKIP_DOCKER === '1'
  if (isRootOnDebian()) installPackages([...WINDOW_PACKAGES, 'dbus', 'gnome-keyring', 'openssl', 'python3-pip'])
  installIfNeeded()
  if (parts.includes('app') && !process.env.BOTYARD_TEST_APP) {
    // Packaging would otherwise download the OCR models from their hub.
    const { createJiti } = await import('jiti')
    const setup = await createJiti(import.meta.url).import('../e2e/support/ocr-models.ts', { default: true })
    await setup()
    npm('run', 'package', '--', '--dir')
  }

  const noDocker = skipsDocker ? 'as asked.' : await whyNoDocker()
  const startsEngine = noDocker && !skipsDocker && isRootOnDebian()
  const reasons = noDocker && !startsEngine ? [`What needs Docker is skipped: ${noDocker}`] : []
  if (reasons.length > 0) process.env.BOTYARD_TEST_SKIP_DOCKER = '1'
  if (startsEngine) installPackages(DOCKER_PACKAGES)

  const args = ['--config=e2e/package/playwright.config.ts', ...parts.map((part) => `${part}.spec.ts`)]
  const counts = await whileRunning(startsEngine && 'scripts/private-docker.sh', (engine) =>
    runPlaywright(args, engine),
  )
  return report([counts], reasons)
})
