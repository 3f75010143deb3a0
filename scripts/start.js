import { join } from 'node:path'
import { hasDisplay } from './setup/display.js'
import { electronFlags, findElectron, sandboxObstacle } from './setup/electron-runtime.js'
import { fetchOcrModels } from './setup/ocr-models.js'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { handOver, root, runScript, say } from './setup/shell.js'

const NO_DISPLAY = `Botyard is built, but there is no display to open its window on. The command line does the same work:

  npm start -- run "List the fields of the form in this folder as JSON" \\
    --bot writing --folder resources/samples --access review --tool tesseract_ocr --model PROVIDER/NAME

See every command with: npm start -- --help`

await runScript(() => {
  installIfNeeded()
  buildIfNeeded()

  // npm moves to the project's folder, but paths in the arguments start where the user is.
  const cwd = process.env.INIT_CWD ?? process.cwd()
  const args = process.argv.slice(2)
  if (args.length > 0) return handOver(process.execPath, [join(root, 'out', 'main', 'cli.js'), ...args], { cwd })

  if (!fetchOcrModels()) say('Botyard works without them, but will not read handwriting.\n')
  if (!hasDisplay()) {
    say(NO_DISPLAY)
    return 0
  }
  // Terminals inside Electron editors set this, which would start the app as plain Node.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  const electron = findElectron()
  const obstacle = sandboxObstacle(electron)
  if (obstacle) throw new Error(obstacle)
  return handOver(electron, [root, ...electronFlags], { cwd, env })
})
