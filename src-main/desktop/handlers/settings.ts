import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'

export function settingsHandlers({ engine }: Context): Handlers<'settings'> {
  return {
    'settings.docker': () => engine.sandboxes.dockerState(),
  }
}
