import type { Engine } from '../engine.ts'
import type { Background } from './background.ts'
import type { PickedPaths } from './picked-paths.ts'

/** What every group of handlers is given. */
export interface Context {
  engine: Engine
  picked: PickedPaths
  background: Background
}
