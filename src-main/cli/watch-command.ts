import { extname } from 'node:path'
import type { Command } from 'commander'
import { InputError, messageOf } from '../contract/errors.ts'
import { exportFormatSchema } from '../contract/forms.ts'
import type { Engine } from '../engine.ts'
import { jsonOption } from './options.ts'
import { print, printJson, printTable, report, reportProblem, saveResult } from './output.ts'
import { reportNotice } from './progress.ts'
import { warnIfUnattended } from './schedules-command.ts'

const tableFormat = exportFormatSchema.exclude(['schema'])

export function addWatchCommand(program: Command, engine: Engine): void {
  const command = program.command('watch').description("read the scans that arrive in a folder into a template's table")

  command
    .command('add')
    .description('watch a folder')
    .argument('<folder>')
    .requiredOption('--template <name>', 'a saved template')
    .action(async (folder: string, { template }: { template: string }) => {
      print((await (await engine.automations()).watches.add(folder, template)).id)
      await warnIfUnattended(engine)
    })

  command
    .command('list')
    .description('list the watched folders')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const { watches, brokenWatches } = await (await engine.automations()).list()
      for (const { problem } of [...brokenWatches, ...watches]) if (problem) reportProblem(problem)
      if (json) return printJson(watches)
      if (watches.length === 0) return report('No folder is watched. Add one with "botyard watch add".\n')
      const rows = watches.map(({ id, template, read, failed, folder, paused }) => {
        return [id, template, String(read), String(failed), paused ? `${folder} (paused)` : folder]
      })
      printTable([['ID', 'TEMPLATE', 'READ', 'FAILED', 'FOLDER'], ...rows])
    })

  command
    .command('export')
    .description("write a watched folder's table")
    .argument('<id>')
    .argument('<file>', 'ending in .csv, .xlsx or .json')
    .action(async (id: string, file: string) => {
      const format = tableFormat.safeParse(extname(file).slice(1).toLowerCase()).data
      if (!format) throw new InputError('bad-format', `${file} names no format.`, 'End it in .csv, .xlsx or .json.')
      const { watches } = await engine.automations()
      const { results, failures } = await watches.contents(id)
      for (const { problem } of failures) report(`Left out: ${problem.message} ${problem.hint ?? ''}`.trimEnd() + '\n')
      for (const notice of await watches.notices(id)) reportNotice('info', notice)
      for (const { path, bytes } of await (await engine.forms()).exportFiles(results, format, file)) {
        await saveResult(engine.workspace.files, path, bytes).catch((error: unknown) => {
          const message = `${path} could not be written: ${messageOf(error)}`
          throw new InputError('not-exported', message, 'Choose another place.')
        })
        if (path !== file) reportNotice('info', `The tables that the scans hold are in ${path}.`)
      }
    })

  command
    .command('remove')
    .description("stop watching a folder, and move its table to the workspace's trash")
    .argument('<id>')
    .action(async (id: string) => {
      await (await engine.automations()).watches.remove(id)
      print(`Removed ${id}.`)
    })
}
