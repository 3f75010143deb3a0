import type { Engine } from '../../engine.ts'
import type { Handlers } from '../ipc.ts'

export function modelHandlers(engine: Engine): Handlers<'models'> {
  return {
    'models.default': () => engine.defaultModel(),
  }
}
