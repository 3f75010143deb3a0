import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { onTestFinished } from 'vitest'
import { replies } from './calls.ts'
import { baseImage, installNetwork } from './docker.ts'
import { startModelServer, type Script } from './model-server.ts'
import { scratchFolder } from './scratch.ts'
import { variablesFor } from './test-workspace.ts'

const cli = fileURLToPath(new URL('../../out/main/cli.js', import.meta.url))

/** Starts the built command line. `done` resolves when it has exited. */
export function startCli(args: string[], env: Record<string, string | undefined>) {
  const isolated = variablesFor(env.BOTYARD_HOME ?? scratchFolder())
  const child = spawn(process.execPath, [cli, ...args], { env: { ...process.env, ...isolated, ...env } })
  onTestFinished(() => void child.kill())
  const output = { stdout: '', stderr: '' }
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text))
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text))
  const done = once(child, 'close').then(([status]) => ({ status, ...output, json: () => JSON.parse(output.stdout) }))
  return { child, output, done }
}

/** A model that runs these commands in turn, and then answers with the last one's observation. */
export const commands = (...list: string[]): Script => replies(...list.map((command) => ({ command })))

/** A workspace, a scripted model, and the command line pointed at both. */
export async function cliWith(script: Script = commands(), { files = {}, env = {}, sandbox = '' } = {}) {
  const server = await startModelServer(script)
  onTestFinished(() => server.close())
  const config = `[llm]\nprovider = "openai"\nmodel = "scripted"\n[sandbox]\nimage = "${baseImage}"\ninstall_network = "${installNetwork}"\n${sandbox}\n`
  const home = scratchFolder({ 'config.toml': config, ...files }, 'workspace')
  // A company's CA slows each start of Node, and the bare image has no pip or npm that would need it.
  const trust = 'config.toml' in files ? {} : { NODE_EXTRA_CA_CERTS: undefined }
  const start = (...args: string[]) => startCli(args, { ...trust, ...server.env, BOTYARD_HOME: home, ...env })
  return { home, server, start, botyard: (...args: string[]) => start(...args).done }
}
