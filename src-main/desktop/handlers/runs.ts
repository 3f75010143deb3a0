import { InputError } from '../../contract/errors.ts'
import type { Engine } from '../../engine.ts'
import type { Handlers } from '../ipc.ts'
import type { PickedFolders } from '../picked-folders.ts'

export function runHandlers(engine: Engine, folders: PickedFolders): Handlers<'runs'> {
  return {
    async 'runs.start'(request) {
      const [bots, tools] = await Promise.all([engine.workspace.bots(), engine.workspace.tools()])
      const botIds = bots.items.map((bot) => bot.id)
      const toolNames = tools.items.map((tool) => tool.definition.name)
      requireListed('bot', request.bot, botIds)
      for (const tool of request.tools ?? []) requireListed('tool', tool, toolNames)
      if (request.folder !== undefined) folders.require(request.folder)

      const { id } = await engine.startRun(request)
      return { runId: id }
    },
    'runs.stop': ({ runId }) => engine.runs.stop(runId),
    'runs.list': () => engine.runs.list(),
    'runs.read': ({ runId }) => engine.runs.read(runId),
  }
}

/** The engine also takes the path of any file here, which the window may not give. */
function requireListed(kind: 'bot' | 'tool', name: string, listed: string[]): void {
  if (listed.includes(name)) return
  throw new InputError(
    `${kind}-not-listed`,
    `The workspace has no ${kind} "${name}".`,
    `Choose a ${kind} from the list.`,
  )
}
