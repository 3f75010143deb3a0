import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { buildIfNeeded, installIfNeeded } from './setup/project.js'
import { handOver, hasProgram, root, runScript, say } from './setup/shell.js'

await runScript(async () => {
  installIfNeeded()
  buildIfNeeded()
  const env = { ...process.env, BOTYARD_TEST_OLLAMA: await findOllama() }
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'e2e/live/vitest.config.ts']
  return handOver(process.execPath, [...vitest, ...process.argv.slice(2)], { cwd: root, env })
})

async function findOllama() {
  if (hasProgram('ollama')) return 'ollama'
  const prefix = join(root, '.cache', 'ollama')
  const program = join(prefix, 'bin', 'ollama')
  if (existsSync(program)) return program
  if (!hasProgram('micromamba')) throw new Error('The live test needs ollama on the PATH, or micromamba to install it.')
  say('Installing Ollama from conda-forge…')
  const status = await handOver('micromamba', [
    'create',
    '-y',
    '-q',
    '-p',
    prefix,
    '-c',
    'conda-forge',
    'ollama=*=cpu*',
  ])
  if (status !== 0) throw new Error('micromamba could not install Ollama.')
  return program
}
