import { createRequire } from 'node:module'
import { Command } from 'commander'
import type { Engine } from '../engine.ts'

const manifest = createRequire(import.meta.url)('botyard/package.json') as { version: string; description: string }

/** With every command, unless `only` names one. */
export async function programWith(engine: () => Promise<Engine>, only?: string): Promise<Command> {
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
  const named = Object.entries(commands).find(([name]) => name === only)
  for (const [, add] of named ? [named] : Object.entries(commands)) await add()
  return program
}
