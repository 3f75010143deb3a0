import { Option, type Command } from 'commander'
import type { CachedImage } from '../contract/ipc/settings.ts'
import type { Engine } from '../engine.ts'
import { jsonCommand, jsonOption, positiveNumber, subcommand, type JsonFlag } from './options.ts'
import { printList } from './output.ts'

export function addImagesCommand(program: Command, { sandboxes }: Engine): void {
  const command = subcommand(program, 'images', 'manage the Docker images that hold installed tools')

  jsonCommand(command, 'list', 'list them, most recently used first').action(async ({ json }: JsonFlag) =>
    show(await sandboxes.images(), 'No images are cached.', json),
  )

  subcommand(command, 'prune', 'remove old ones, and list what was removed')
    .option('--days <n>', 'remove those not used for this many days', positiveNumber, 30)
    .addOption(new Option('--all', 'remove all that no run is using').conflicts('days'))
    .addOption(jsonOption())
    .action(async ({ days, all, json }: { days: number; all?: boolean; json?: boolean }) => {
      show(await sandboxes.pruneImages(all ? 0 : days), 'There was nothing to remove.', json)
    })
}

function show(images: CachedImage[], whenEmpty: string, json?: boolean): void {
  const row = ({ base, tools, bytes, lastUsedAt }: CachedImage) => {
    return [
      base,
      tools.join(', ') || '-',
      `${Math.round(bytes / 1e6)} MB`,
      new Date(lastUsedAt).toISOString().slice(0, 10),
    ]
  }
  printList(json, { items: images, heading: ['BASE', 'TOOLS', 'SIZE', 'LAST USED'], row, whenEmpty })
}
