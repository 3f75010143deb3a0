import { InputError } from '../../contract/errors.ts'
import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'
import { askConsentIn } from '../questions.ts'

export function botHandlers({ engine, picked }: Context): Handlers<'bots'> {
  return {
    'bots.list': () => engine.workspace.bots(),
    async 'bots.run'(request, window) {
      const [bots, tools] = await Promise.all([engine.workspace.bots(), engine.workspace.tools()])
      const botIds = bots.items.map((bot) => bot.id)
      const toolNames = tools.items.map((tool) => tool.definition.name)
      requireListed('bot', request.bot, botIds)
      for (const tool of request.tools ?? []) requireListed('tool', tool, toolNames)
      if (request.folder !== undefined) picked.require(request.folder)

      const { id } = await engine.startRun(request, askConsentIn(window))
      return { runId: id }
    },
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
