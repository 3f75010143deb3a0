#!/usr/bin/env node
import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import { InputError, toProblem } from '../contract/errors.ts'
import { openEngine } from '../engine.ts'
import { exitPastExtensions, ownProcess } from '../extensions/leftovers.ts'
import { addBatchCommand } from './batch-command.ts'
import { addConsoleCommand } from './console-command.ts'
import { addDaemonCommand } from './daemon-command.ts'
import { addDoctorCommand } from './doctor-command.ts'
import { addFormsCommand } from './forms-command.ts'
import { addImagesCommand } from './images-command.ts'
import { addMcpCommand } from './mcp-command.ts'
import { addMemoryCommand } from './memory-command.ts'
import { reportProblem } from './output.ts'
import { addReadCommand } from './read-command.ts'
import { addRunCommand } from './run-command.ts'
import { addRunsCommand } from './runs-command.ts'
import { addSchedulesCommand } from './schedules-command.ts'
import { addSecretsCommand } from './secrets-command.ts'
import { addToolCommand } from './tool-command.ts'
import { addWatchCommand } from './watch-command.ts'

const WORK_FAILED = 1
const CALL_IS_WRONG = 2

// A reader that leaves early, such as `head`, must not stop a run from cleaning up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

const manifest = createRequire(import.meta.url)('botyard/package.json') as { version: string; description: string }
ownProcess()
const engine = openEngine()
const program = new Command('botyard').description(manifest.description).version(manifest.version).exitOverride()
addFormsCommand(program, engine)
addReadCommand(program, engine)
addRunCommand(program, engine)
addRunsCommand(program, engine)
addBatchCommand(program, engine)
addConsoleCommand(program, engine)
addSchedulesCommand(program, engine)
addWatchCommand(program, engine)
addDaemonCommand(program, engine)
addToolCommand(program, engine)
addMcpCommand(program, engine)
addMemoryCommand(program, engine)
addImagesCommand(program, engine)
addSecretsCommand(program, engine)
addDoctorCommand(program, engine)
// Forms and documents have nothing to do with runs, and must not wait for Docker.
program.hook('preSubcommand', (_, command) => {
  if (!['forms', 'read'].includes(command.name())) command.hook('preAction', () => engine.runs.recover())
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
  await engine.close()
}
await exitPastExtensions()
