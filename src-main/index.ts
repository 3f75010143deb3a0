// All that is exported here is promised to keep working, so it stays small.
export { BotyardError } from './contract/errors.ts'
export { resumeBatch, retryBatch, runBatch } from './library/batch.ts'
export { AgentBoss, BrowsingBot, LogAnalysisBot, MicroBot, ReadingBot, WritingBot } from './library/bots.ts'
export { extractDocuments, extractFormFields } from './library/extract-form-fields.ts'
export { Mount } from './library/mount.ts'
export { parseToolDefinition, trustTool } from './library/tools.ts'

export type { BatchResult } from './contract/batches.ts'
export type { Cell, Field, FormResult, Table, Unclaimed } from './contract/forms.ts'
export type { RunEvent } from './contract/run-events.ts'
export type { CommandReturn, CustomEnvironment } from './environments/custom/custom-environment.ts'
export type {
  Channel,
  ChannelHost,
  ChannelMessage,
  ExtensionContext,
  ExtensionEvent,
  Service,
  ToolContext,
} from './extension-api.ts'
export type { BatchOptions, ResumeBatchOptions } from './library/batch.ts'
export type { BotOptions, BotResult, RunOptions } from './library/bots.ts'
export type { AskModel as CustomModel, AskReply as ModelReply } from './models/json-reply.ts'
