import type { Engine } from '../../engine.ts'
import { BotEditor } from '../../workspace/bot-editor.ts'
import type { Background } from '../background.ts'
import { PickedPaths } from '../file-dialogs.ts'
import type { Handlers } from '../ipc.ts'
import { automationHandlers } from './automations.ts'
import { batchHandlers } from './batches.ts'
import { botHandlers } from './bots.ts'
import { contentHandlers } from './content.ts'
import { extensionHandlers } from './extensions.ts'
import { formExportHandlers } from './forms-export.ts'
import { formHandlers, formLanguageHandlers, formModelHandlers } from './forms.ts'
import { mcpHandlers } from './mcp.ts'
import { modelHandlers } from './models.ts'
import { runHandlers } from './runs.ts'
import { settingsHandlers } from './settings.ts'
import { systemHandlers } from './system.ts'
import { toolHandlers } from './tools.ts'

export function createHandlers(engine: Engine, background: Background): Handlers {
  const context = { engine, botEditor: new BotEditor(engine.workspace), picked: new PickedPaths(), background }
  return {
    ...automationHandlers(context),
    ...batchHandlers(context),
    ...botHandlers(context),
    ...contentHandlers(context),
    ...extensionHandlers(context),
    ...formHandlers(context),
    ...formExportHandlers(context),
    ...formLanguageHandlers(context),
    ...formModelHandlers(context),
    ...mcpHandlers(context),
    ...modelHandlers(context),
    ...runHandlers(context),
    ...settingsHandlers(context),
    ...systemHandlers(context),
    ...toolHandlers(context),
  }
}
