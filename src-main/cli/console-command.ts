import type { Command } from 'commander'
import type { Engine } from '../engine.ts'
import type { ConsoleFlags } from './console.ts'
import { accessOption, broadFolderOption, imageOption, sandboxOption } from './options.ts'

export function addConsoleCommand(program: Command, engine: Engine): void {
  program
    .command('console')
    .description('talk with the Assistant in the terminal')
    .option('--once <text>', 'answer one message and end; - reads it from standard input')
    .option('--config <file>', 'another config.toml, with the prompts, skills and agents beside it')
    .option('--bot <name|file>', 'talk with another bot', 'assistant')
    .option('--model <provider/name>', "default: the bot's, then the config's")
    .option('--folder <dir>', 'the folder to work in')
    .addOption(accessOption())
    .addOption(broadFolderOption())
    .addOption(sandboxOption())
    .addOption(imageOption())
    .action(async (flags: ConsoleFlags) => (await import('./console.ts')).openConsole(engine, flags))
}
