import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { DOCKER_PACKAGES, installPackages, requireRoot, whileRunning, WINDOW_PACKAGES } from './setup/services.js'
import { runScript } from './setup/shell.js'
import { report, runPlaywright, runVitest } from './setup/suites.js'

await runScript(async () => {
  requireRoot()
  installPackages([...DOCKER_PACKAGES, ...WINDOW_PACKAGES])
  installIfNeeded()
  buildIfNeeded()

  const names = process.argv.slice(2)
  const electron = findElectron()
  // The tests stop the engine and count all that is on it, so it must be theirs alone.
  const counts = await whileRunning('scripts/private-docker.sh', async (engine, folder) => {
    const variables = { ...engine, BOTYARD_TEST_ENGINE: folder, BOTYARD_TEST_ELECTRON: electron }
    const config = (runner) => ['--config', `e2e/faults/${runner}.config.ts`]
    return [
      await runVitest([...config('vitest'), '--passWithNoTests', ...names], variables),
      await runPlaywright([...config('playwright'), '--pass-with-no-tests', ...names], variables),
    ]
  })
  if (counts.every(({ passed, failed }) => passed + failed === 0)) {
    throw new Error(`No file in e2e/faults has "${names.join('" or "')}" in its name.`)
  }
  return report(counts, [])
})
