import { copyFileSync, existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { handOver, root, runScript } from './setup/shell.js'

const IN_THE_MANUAL = {
  'forms.png': 'forms-sample-light.png',
  'check.png': 'tutorial-check-light.png',
  'ask.png': 'tutorial-ask-light.png',
  'run.png': 'tutorial-run-light.png',
}

await runScript(async () => {
  installIfNeeded()
  buildIfNeeded()
  const folder = join(root, 'out', 'screenshots')
  const args = ['node_modules/playwright/cli.js', 'test', ...process.argv.slice(2)]
  const status = await handOver(process.execPath, args, {
    cwd: root,
    env: { ...process.env, BOTYARD_SCREENSHOTS: folder },
  })
  if (status !== 0) return status
  const images = join(root, 'docs', 'images')
  mkdirSync(images, { recursive: true })
  for (const [name, taken] of Object.entries(IN_THE_MANUAL))
    if (existsSync(join(folder, taken))) copyFileSync(join(folder, taken), join(images, name))
  console.log(`The pictures are in ${folder}.`)
  return 0
})
