import type { Command } from 'commander'
import type { Progress } from '../agent/environment.ts'
import type { Engine } from '../engine.ts'
import type { VerifyOptions } from '../workbench/workbench.ts'
import { imageOption, installNetworkOption, jsonCommand, sandboxOption, subcommand, type JsonFlag } from './options.ts'
import { interruption, print, printJson, report, reportNotice } from './output.ts'

const TOOL = ['<file>', "a tool's file, or its name"] as const
const marks = { ok: '✓', failed: '✗', cached: '✓' }

const progress: Progress = {
  notice: reportNotice,
  output: report,
  begin({ stage, label, index }) {
    if (index !== undefined) report(`$ ${label.trim()}\n`)
    return (status) => print(`${marks[status]} ${stage}: ${label.trim().split('\n')[0]}`)
  },
}

export function addToolCommand(program: Command, engine: Engine): void {
  const command = subcommand(program, 'tool', 'check, verify and trust tool definitions')

  jsonCommand(command, 'check', 'read a definition without running anything')
    .argument(...TOOL)
    .action(async (file: string, { json }: JsonFlag) => {
      const { definition } = await engine.workspace.toolCatalog.find(file)
      if (json) printJson(definition)
      else print(`${definition.name} is a valid ${definition.tool_type} tool.`)
    })

  subcommand(
    command,
    'verify',
    'install, verify, set up and uninstall a tool in a clean sandbox, or an external one on this computer',
  )
    .argument(...TOOL)
    .addOption(sandboxOption())
    .addOption(imageOption())
    .addOption(installNetworkOption())
    .option('--rebuild', 'install again, though the install list has not changed')
    .action(async (file: string, flags: Omit<VerifyOptions, 'progress' | 'signal'>) => {
      const tool = await engine.workspace.toolCatalog.find(file)
      await (await engine.workbench()).verify(tool, { ...flags, progress, signal: interruption() })
      print(`${tool.definition.name} works.`)
    })

  subcommand(command, 'trust', 'let an external tool, exactly as it is now, run on this computer')
    .argument(...TOOL)
    .action(async (file: string) => {
      const facts = await (await engine.workbench()).trust(await engine.workspace.toolCatalog.find(file))
      print(`${facts.tool} may now run on this computer, outside the sandbox, until it or its files change.`)
      for (const action of facts.actions) print(`  ${action}`)
      for (const name of facts.variables) print(`  gets the secret: ${name}`)
      for (const path of facts.companions) print(`  uses the file: ${path}`)
    })

  subcommand(command, 'untrust', 'take back your trust in an external tool')
    .argument(...TOOL)
    .action(async (file: string) => {
      const tool = await engine.workspace.toolCatalog.find(file)
      await engine.workspace.consents.hostTools.remove(tool.file)
      print(`${tool.definition.name} is not trusted.`)
    })
}
