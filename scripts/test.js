import { hasDisplay } from './setup/display.js'
import { whyNoDocker } from './setup/docker.js'
import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { hasProgram, runScript } from './setup/shell.js'
import { report, runPlaywright, runVitest } from './setup/suites.js'

await runScript(async () => {
  installIfNeeded()
  buildIfNeeded()

  const noDocker = await whyNoDocker()
  const noWindow = whyNoWindow()
  const reasons = [
    noDocker && `Tests that need Docker are skipped: ${noDocker}`,
    noWindow && `Tests of the window are skipped: ${noWindow}`,
  ].filter(Boolean)
  if (noDocker) process.env.BOTYARD_TEST_SKIP_DOCKER = '1'
  if (noWindow) process.env.BOTYARD_TEST_SKIP_WINDOW = '1'

  return report([await runVitest(), await runPlaywright()], reasons)
})

function whyNoWindow() {
  if (!hasDisplay() && !hasProgram('xvfb-run')) return 'there is no display, and xvfb-run is not installed.'
  try {
    process.env.BOTYARD_TEST_ELECTRON = findElectron()
  } catch (error) {
    return error.message
  }
}
