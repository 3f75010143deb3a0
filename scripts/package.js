import { copyFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { findElectron } from './setup/electron-runtime.js'
import { fetchOcrModels } from './setup/ocr-models.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { handOver, root, runScript } from './setup/shell.js'

await runScript(() => {
  installIfNeeded()
  buildIfNeeded()
  stageOcrModels()
  const args = ['node_modules/electron-builder/cli.js', '--publish=never', ...runtimeFlags(), ...process.argv.slice(2)]
  // It reads the dependency tree from npm, which .npmrc would silence.
  return handOver(process.execPath, args, { cwd: root, env: { ...process.env, npm_config_loglevel: 'error' } })
})

/** Puts them where electron-builder.yml takes them from. */
function stageOcrModels() {
  const files = fetchOcrModels()
  if (!files) throw new Error('Nothing was packaged, because the app must contain the OCR models.')
  const folder = join(root, 'out', 'ocr-models')
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(folder)
  for (const file of files) copyFileSync(file, join(folder, basename(file)))
}

/** electron-builder fetches the official runtime itself. It must be told of any other. */
function runtimeFlags() {
  const binary = findElectron()
  if (binary.startsWith(join(root, 'node_modules'))) return []
  const version = readFileSync(join(dirname(binary), 'version'), 'utf8').trim()
  return [`-c.electronDist=${dirname(binary)}`, `-c.electronVersion=${version}`]
}
