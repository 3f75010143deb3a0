import { onADisplay } from './setup/display.js'
import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { installPackages, requireRoot, whileRunning } from './setup/services.js'
import { runScript } from './setup/shell.js'
import { report, runVitest } from './setup/suites.js'

await runScript(async () => {
  requireRoot()
  installPackages(['docker.io', 'mmdebstrap', 'procps', 'xvfb', 'xauth'])
  installIfNeeded()
  buildIfNeeded()

  const args = ['--config', 'e2e/faults/vitest.config.ts', ...process.argv.slice(2)]
  const electron = findElectron()
  // The tests stop the engine and count all that is on it, so it must be theirs alone.
  const counts = await whileRunning('scripts/private-docker.sh', (variables, folder) =>
    runVitest(args, { ...variables, BOTYARD_TEST_ENGINE: folder, BOTYARD_TEST_ELECTRON: electron }, onADisplay),
  )
  return report([counts], [])
})
