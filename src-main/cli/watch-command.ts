import { extname } from 'node:path'
import type { Command } from 'commander'
import { InputError, messageOf } from '../contract/errors.ts'
import { exportFormatSchema } from '../contract/forms.ts'
import type { Engine } from '../engine.ts'
import { tallyOf, uncheckedInWords } from '../forms/common/form-checks.ts'
import { exportFiles } from '../forms/export/export.ts'
import { jsonCommand, subcommand, type JsonFlag } from './options.ts'
import { print, printJson, printTable, report, reportNotice, reportProblem, saveResult } from './output.ts'
import { warnIfUnattended } from './schedules-command.ts'

const tableFormat = exportFormatSchema.exclude(['schema', 'pdf'])

export function addWatchCommand(program: Command, engine: Engine): void {
  const command = subcommand(program, 'watch', "read the scans that arrive in a folder into a template's table")

  subcommand(command, 'add <folder>', 'watch a folder')
    .requiredOption('--template <name>', 'a saved template, or auto for whichever fits')
    .option('--task <text>', 'start a bot with this task for each new file')
    .option('--bot <name|file>', 'the bot for --task', 'reading')
    .action(async (folder: string, { template, task, bot }: { template: string; task?: string; bot: string }) => {
      const draft = { folder, template, bot: task === undefined ? undefined : { name: bot, task } }
      print(await (await engine.automations()).saveWatch(draft))
      await warnIfUnattended(engine)
    })

  jsonCommand(command, 'list', 'list the watched folders').action(async ({ json }: JsonFlag) => {
    const { watches, brokenWatches } = await (await engine.automations()).list()
    for (const { problem } of [...brokenWatches, ...watches]) if (problem) reportProblem(problem)
    if (json) return printJson(watches)
    if (watches.length === 0) return report('No folder is watched. Add one with "botyard watch add".\n')
    const rows = watches.map(({ id, template, read, failed, folder, paused }) => {
      return [id, template, String(read), String(failed), paused ? `${folder} (paused)` : folder]
    })
    printTable([['ID', 'TEMPLATE', 'READ', 'FAILED', 'FOLDER'], ...rows])
  })

  subcommand(command, 'export <id>', "write a watched folder's table")
    .argument('<file>', 'ending in .csv, .xlsx or .json')
    .action(async (id: string, file: string) => {
      const format = tableFormat.safeParse(extname(file).slice(1).toLowerCase()).data
      if (!format) throw new InputError('bad-format', `${file} names no format.`, 'End it in .csv, .xlsx or .json.')
      const { watches } = await engine.automations()
      const { results, failures, leftOut } = await watches.contents(id)
      for (const { problem } of failures) report(`Left out: ${problem.message} ${problem.hint ?? ''}`.trimEnd() + '\n')
      for (const notice of await watches.notices(id)) reportNotice('info', notice)
      for (const { path, bytes } of await exportFiles(results, format, file, leftOut)) {
        await saveResult(engine.workspace.files, path, bytes).catch((error: unknown) => {
          const message = `${path} could not be written: ${messageOf(error)}`
          throw new InputError('not-exported', message, 'Choose another place.')
        })
        if (path !== file) reportNotice('info', `The tables that the scans hold are in ${path}.`)
      }
      const unchecked = results.reduce((sum, result) => sum + tallyOf(result).doubtfulCount, 0)
      if (unchecked > 0) report(`${uncheckedInWords(unchecked)}\n`)
    })

  subcommand(command, 'remove <id>', 'stop watching a folder; what it has read stays').action(async (id: string) => {
    await (await engine.automations()).watches.remove(id)
    print(`Removed ${id}.`)
  })
}
