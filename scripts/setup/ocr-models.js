import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { root } from './shell.js'

/** The paths of the OCR models, which the built command line downloads if it must. It says why when it cannot. */
export function fetchOcrModels() {
  const command = [join(root, 'out', 'main', 'cli.js'), 'forms', 'models', '--json']
  const { status, stdout } = spawnSync(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] })
  return status === 0 ? Object.values(JSON.parse(stdout)) : undefined
}
