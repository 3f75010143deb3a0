import type { Engine } from '../../engine.ts'
import type { BotEditor } from '../../workspace/bot-editor.ts'
import type { Background } from '../background.ts'
import type { PickedPaths } from '../file-dialogs.ts'

/** What every group of handlers is given. */
export interface Context {
  engine: Engine
  botEditor: BotEditor
  picked: PickedPaths
  background: Background
}
