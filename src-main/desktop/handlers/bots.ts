import type { Engine } from '../../engine.ts'
import type { Handlers } from '../ipc.ts'

export function botHandlers(engine: Engine): Handlers<'bots'> {
  return {
    'bots.list': () => engine.workspace.bots(),
  }
}
