#!/usr/bin/env node
import { CommanderError } from 'commander'
import { InputError, toProblem } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import { exitPastExtensions, ownProcess } from '../extensions/leftovers.ts'
import { reportProblem } from './output.ts'
import { programWith } from './program.ts'

const WORK_FAILED = 1
const CALL_IS_WRONG = 2

// A reader that leaves early, such as `head`, must not stop a run from cleaning up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

ownProcess()
let opening: Promise<Engine> | undefined
const engine = () => (opening ??= import('../engine.ts').then(({ openEngine }) => openEngine()))
const program = await programWith(engine, process.argv[2])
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
