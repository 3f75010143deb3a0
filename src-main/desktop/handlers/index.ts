import type { Engine } from '../../engine.ts'
import type { Handlers } from '../ipc.ts'
import { PickedFolders } from '../picked-folders.ts'
import { botHandlers } from './bots.ts'
import { modelHandlers } from './models.ts'
import { runHandlers } from './runs.ts'
import { systemHandlers } from './system.ts'
import { toolHandlers } from './tools.ts'

export function createHandlers(engine: Engine): Handlers {
  const folders = new PickedFolders()
  return {
    ...botHandlers(engine),
    ...modelHandlers(engine),
    ...runHandlers(engine, folders),
    ...systemHandlers(folders),
    ...toolHandlers(engine),
  }
}
