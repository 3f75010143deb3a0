import type { Engine } from '../../engine.ts'
import type { Handlers } from '../ipc.ts'
import { PickedPaths } from '../picked-paths.ts'
import { botHandlers } from './bots.ts'
import { modelHandlers } from './models.ts'
import { runHandlers } from './runs.ts'
import { settingsHandlers } from './settings.ts'
import { systemHandlers } from './system.ts'
import { toolHandlers } from './tools.ts'

export function createHandlers(engine: Engine): Handlers {
  const context = { engine, picked: new PickedPaths() }
  return {
    ...botHandlers(context),
    ...modelHandlers(context),
    ...runHandlers(context),
    ...settingsHandlers(context),
    ...systemHandlers(context),
    ...toolHandlers(context),
  }
}
