import type { Command } from 'commander'
import type { Engine } from '../engine.ts'
import { jsonCommand, subcommand, type JsonFlag } from './options.ts'
import { print, printJson, report } from './output.ts'

export function addMemoryCommand(program: Command, { workspace }: Engine): void {
  const command = subcommand(program, 'memory', 'see and clear the notes that a bot keeps between runs')
  const { notes, botCatalog } = workspace
  /** A bot that was run from a file, or from the library, has notes and is in no list. */
  const idOf = async (bot: string) => ((await notes.of(bot)).length > 0 ? bot : (await botCatalog.find(bot)).id)

  jsonCommand(command, 'show', "print a bot's notes")
    .argument('<bot>', "a bot's name, or its file")
    .action(async (bot: string, { json }: JsonFlag) => {
      const found = await notes.of(await idOf(bot))
      if (json) return printJson(found)
      if (found.length === 0) report(`${bot} has no notes.\n`)
      for (const { path, text } of found) print(`# ${path}\n${text.trimEnd()}\n`)
    })

  subcommand(command, 'clear', "move a bot's notes to the workspace's trash")
    .argument('<bot>', "a bot's name, or its file")
    .action(async (bot: string) => {
      await notes.clear(await idOf(bot))
      print(`${bot} has no notes now.`)
    })
}
