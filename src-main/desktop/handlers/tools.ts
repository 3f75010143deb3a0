import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'

export function toolHandlers({ engine }: Context): Handlers<'tools'> {
  return {
    'tools.list': () => engine.workspace.tools(),
  }
}
