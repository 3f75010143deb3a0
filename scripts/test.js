import { hasDisplay } from './setup/display.js'
import { whyNoDocker } from './setup/docker.js'
import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { hasProgram, runScript } from './setup/shell.js'
import { startStaticChecks } from './setup/static-checks.js'
import { report, runPlaywright, runVitest } from './setup/suites.js'

await runScript(async () => {
  installIfNeeded()
  buildIfNeeded()
  const staticChecks = process.env.BOTYARD_TEST_STATIC === '1' ? startStaticChecks() : []

  const noDocker = await whyNoDocker()
  const noWindow = whyNoWindow()
  const reasons = [
    noDocker && `Tests that need Docker are skipped: ${noDocker}`,
    noWindow && `Tests of the window are skipped: ${noWindow}`,
  ].filter(Boolean)
  if (noDocker) process.env.BOTYARD_TEST_SKIP_DOCKER = '1'
  if (noWindow) process.env.BOTYARD_TEST_SKIP_WINDOW = '1'

  // Each runner uses every core. Side by side, one would prune the images that the other is looking at.
  const suites = [
    await runPlaywright(['--project=walkthrough']),
    await runVitest(),
    await runPlaywright(['--project=window']),
  ]
  const failures = await staticChecks
  return report([...suites, { passed: 0, failed: failures.length, skipped: 0 }], [...reasons, ...failures])
})

function whyNoWindow() {
  if (!hasDisplay() && !hasProgram('Xvfb')) return 'there is no display, and Xvfb is not installed.'
  try {
    process.env.BOTYARD_TEST_ELECTRON = findElectron()
  } catch (error) {
    return error.message
  }
}
