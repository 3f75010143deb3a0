import { hasDisplay, onADisplay } from './setup/display.js'
import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { hasProgram, runScript } from './setup/shell.js'
import { report, runSuite, runVitest } from './setup/suites.js'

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

async function whyNoDocker() {
  const { default: Docker } = await import('dockerode')
  try {
    await new Docker({ timeout: 10_000 }).ping()
  } catch (error) {
    return `no engine answers (${error.message}).`
  }
}

function whyNoWindow() {
  if (!hasDisplay() && !hasProgram('xvfb-run')) return 'there is no display, and xvfb-run is not installed.'
  try {
    process.env.BOTYARD_TEST_ELECTRON = findElectron()
  } catch (error) {
    return error.message
  }
}

function runPlaywright() {
  const command = onADisplay([process.execPath, 'node_modules/playwright/cli.js', 'test', '--reporter=list,json'])
  return runSuite(
    (file) => ({ command, variables: { PLAYWRIGHT_JSON_OUTPUT_FILE: file } }),
    ({ stats }) => ({ passed: stats.expected, failed: stats.unexpected + stats.flaky, skipped: stats.skipped }),
  )
}
