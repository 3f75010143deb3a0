import { Option, type Command } from 'commander'
import type { CachedImage } from '../contract/sandbox-state.ts'
import type { Engine } from '../engine.ts'
import { jsonOption, positiveNumber } from './options.ts'
import { printJson, printTable, report } from './output.ts'

export function addImagesCommand(program: Command, { sandboxes }: Engine): void {
  const command = program.command('images').description('manage the Docker images that hold installed tools')

  command
    .command('list')
    .description('list them, most recently used first')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => show(await sandboxes.images(), 'No images are cached.', json))

  command
    .command('prune')
    .description('remove old ones, and list what was removed')
    .option('--days <n>', 'remove those not used for this many days', positiveNumber, 30)
    .addOption(new Option('--all', 'remove all that no run is using').conflicts('days'))
    .addOption(jsonOption())
    .action(async ({ days, all, json }: { days: number; all?: boolean; json?: boolean }) => {
      show(await sandboxes.pruneImages(all ? 0 : days), 'There was nothing to remove.', json)
    })
}

function show(images: CachedImage[], whenEmpty: string, json?: boolean): void {
  if (json) return printJson(images)
  if (images.length === 0) return report(`${whenEmpty}\n`)
  printTable([
    ['BASE', 'TOOLS', 'SIZE', 'LAST USED'],
    ...images.map(({ base, tools, bytes, lastUsedAt }) => [
      base,
      tools.join(', ') || '-',
      `${Math.round(bytes / 1e6)} MB`,
      new Date(lastUsedAt).toISOString().slice(0, 10),
    ]),
  ])
}
