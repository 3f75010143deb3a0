// npm runs this before it packs Botyard or installs it from git, which need the build, and after `npm ci`, which does not.
import { realpathSync } from 'node:fs'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { root, runScript } from './setup/shell.js'

const { npm_command: command, npm_config_local_prefix: project } = process.env
const isOwnInstall =
  !['pack', 'publish', 'link'].includes(command) && project && realpathSync(project) === realpathSync(root)

if (!isOwnInstall) {
  await runScript(() => {
    installIfNeeded()
    buildIfNeeded()
  })
}
