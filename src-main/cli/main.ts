#!/usr/bin/env node
import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import { InputError, toProblem } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import { exitPastExtensions, ownProcess } from '../extensions/leftovers.ts'
import { reportProblem } from './output.ts'

const WORK_FAILED = 1
const CALL_IS_WRONG = 2

// A reader that leaves early, such as `head`, must not stop a run from cleaning up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

const manifest = createRequire(import.meta.url)('botyard/package.json') as { version: string; description: string }
ownProcess()
let opening: Promise<Engine> | undefined
const engine = () => (opening ??= import('../engine.ts').then(({ openEngine }) => openEngine()))
const program = new Command('botyard').description(manifest.description).version(manifest.version).exitOverride()
const commands = {
  forms: async () => (await import('./forms-command.ts')).addFormsCommand(program, await engine()),
  read: async () => (await import('./read-command.ts')).addReadCommand(program, engine),
  run: async () => (await import('./run-command.ts')).addRunCommand(program, await engine()),
  runs: async () => (await import('./runs-command.ts')).addRunsCommand(program, await engine()),
  batch: async () => (await import('./batch-command.ts')).addBatchCommand(program, await engine()),
  console: async () => (await import('./console-command.ts')).addConsoleCommand(program, await engine()),
  schedules: async () => (await import('./schedules-command.ts')).addSchedulesCommand(program, await engine()),
  watch: async () => (await import('./watch-command.ts')).addWatchCommand(program, await engine()),
  daemon: async () => (await import('./daemon-command.ts')).addDaemonCommand(program, await engine()),
  tool: async () => (await import('./tool-command.ts')).addToolCommand(program, await engine()),
  mcp: async () => (await import('./mcp-command.ts')).addMcpCommand(program, await engine()),
  memory: async () => (await import('./memory-command.ts')).addMemoryCommand(program, await engine()),
  images: async () => (await import('./images-command.ts')).addImagesCommand(program, await engine()),
  secrets: async () => (await import('./secrets-command.ts')).addSecretsCommand(program, await engine()),
  doctor: async () => (await import('./doctor-command.ts')).addDoctorCommand(program, await engine()),
}
// Loading code is much of a short command's time, so only the help and a mistyped name load them all.
const named = Object.entries(commands).find(([name]) => name === process.argv[2])
for (const [, add] of named ? [named] : Object.entries(commands)) await add()
// Forms and documents have nothing to do with runs, and must not wait for Docker.
program.hook('preSubcommand', (_, command) => {
  if (!['forms', 'read'].includes(command.name()))
    command.hook('preAction', async () => (await engine()).runs.recover())
})

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : CALL_IS_WRONG
  } else {
    reportProblem(toProblem(error))
    process.exitCode = error instanceof InputError ? CALL_IS_WRONG : WORK_FAILED
  }
} finally {
  await (await opening)?.close()
}
await exitPastExtensions()
