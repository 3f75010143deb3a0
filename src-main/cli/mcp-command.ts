import type { Command } from 'commander'
import type { Engine } from '../engine.ts'
import { onAbort } from '../platform/async.ts'
import { jsonCommand, subcommand, type JsonFlag } from './options.ts'
import { interruption, print, printJson, printTable, report, reportProblem } from './output.ts'

export function addMcpCommand(program: Command, engine: Engine): void {
  const command = subcommand(program, 'mcp', 'list and test the MCP servers of config.toml')

  jsonCommand(command, 'list', 'list the servers, without starting them').action(async ({ json }: JsonFlag) => {
    const rows = (await (await engine.mcpSetup()).list()).map(({ name, transport, command, args, url, state }) => {
      const target = transport === 'http' ? url : [command, ...args].join(' ')
      return { name, enabled: state !== 'off', transport, target }
    })
    if (json) return printJson(rows)
    if (rows.length === 0) report('There are no MCP servers. Add one in Settings, or in config.toml.\n')
    printTable(rows.map(({ name, enabled, transport, target }) => [name, enabled ? 'on' : 'off', transport, target]))
  })

  jsonCommand(command, 'test', 'connect to a server and print its tools')
    .argument('<name>', "a server's name")
    .action(async (name: string, { json }: JsonFlag) => {
      const { servers } = await engine.mcp()
      onAbort(interruption(), () => void servers.close())
      const status = await servers.test(name)
      process.exitCode = status.tools ? 0 : 1
      if (json) return printJson(status)
      if (status.problem) reportProblem(status.problem)
      if (status.problem && status.stderr) report(`Its standard error ends with:\n${status.stderr.trimEnd()}\n`)
      if (status.tools?.length === 0) report(`${name} works, and has no tools.\n`)
      for (const { fullName, enabled, description } of status.tools ?? []) {
        print(`${fullName}${enabled ? '' : ' (off)'}\n  ${description.trim().split('\n')[0]}`)
      }
    })
}
