import type { Command } from 'commander'
import { BotyardError } from '../contract/errors.ts'
import type { Engine } from '../engine.ts'
import type { Progress, VerifyOptions } from '../wiring/workbench.ts'
import { imageOption, installNetworkOption, jsonOption, sandboxOption } from './options.ts'
import { print, printJson, report } from './output.ts'
import { onInterrupt, reportNotice } from './progress.ts'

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
  const command = program.command('tool').description('check, verify and trust tool definitions')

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

  command
    .command('verify')
    .description('install, verify, set up and uninstall a tool in a clean sandbox, or an external one on this computer')
    .argument('<file>', "a tool's file, or its name")
    .addOption(sandboxOption())
    .addOption(imageOption())
    .addOption(installNetworkOption())
    .option('--rebuild', 'install again, though the install list has not changed')
    .action(async (file: string, flags: Omit<VerifyOptions, 'progress' | 'signal'>) => {
      const tool = await engine.workspace.toolCatalog.find(file)
      const controller = new AbortController()
      onInterrupt(() => controller.abort(new BotyardError('stopped', 'Stopped')))
      await engine.workbench.verify(tool, { ...flags, progress, signal: controller.signal })
      print(`${tool.definition.name} works.`)
    })

  command
    .command('trust')
    .description('let an external tool, exactly as it is now, run on this computer')
    .argument('<file>', "a tool's file, or its name")
    .action(async (file: string) => {
      const facts = await engine.workbench.trust(await engine.workspace.toolCatalog.find(file))
      print(`${facts.tool} may now run on this computer, outside the sandbox, until it or its files change.`)
      for (const action of facts.actions) print(`  ${action}`)
      for (const name of facts.variables) print(`  gets the secret: ${name}`)
      for (const path of facts.companions) print(`  uses the file: ${path}`)
    })

  command
    .command('untrust')
    .description('take back your trust in an external tool')
    .argument('<file>', "a tool's file, or its name")
    .action(async (file: string) => {
      const tool = await engine.workspace.toolCatalog.find(file)
      await engine.workspace.grants.hostTools.remove(tool.file)
      print(`${tool.definition.name} is not trusted.`)
    })
}
