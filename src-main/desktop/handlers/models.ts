import type { Context } from '../context.ts'
import type { Handlers } from '../ipc.ts'

export function modelHandlers({ engine }: Context): Handlers<'models'> {
  return {
    'models.default': () => engine.defaultModel(),
    'models.destination': ({ model }) => engine.providers.destination(model),
  }
}
