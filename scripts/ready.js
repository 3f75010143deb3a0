// Builds and gets Electron, as `npm test` would, so that CI can do both while it waits for the system's packages.
import { findElectron } from './setup/electron-runtime.js'
import { buildIfNeeded } from './setup/project.js'
import { runScript } from './setup/shell.js'

await runScript(() => {
  buildIfNeeded()
  findElectron()
})
