import type { Command } from 'commander'
import type { Engine } from '../engine.ts'
import { jsonOption } from './options.ts'
import { print, printJson } from './output.ts'

export function addToolCommand(program: Command, engine: Engine): void {
  const command = program.command('tool').description('check tool definitions')

  command
    .command('check')
    .description('read a definition without running anything')
    .argument('<file>', "a tool's file, or its name")
    .addOption(jsonOption())
    .action(async (file: string, { json }: { json?: boolean }) => {
      const { definition } = await engine.workspace.toolCatalog.find(file)
      if (json) printJson(definition)
      else print(`${definition.name} is a valid ${definition.tool_type} tool.`)
    })
}
