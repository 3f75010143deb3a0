import type { Engine } from '../../engine.ts'
import type { Handlers } from '../ipc.ts'

export function toolHandlers(engine: Engine): Handlers<'tools'> {
  return {
    'tools.list': () => engine.workspace.tools(),
  }
}
