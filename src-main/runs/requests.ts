import { resolve } from 'node:path'
import type { BotChanges } from '../contract/bot.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { resolveUserPath } from '../platform/files.ts'

const resolveIfFile = (name: string) => (/[\\/]|\.(md|ya?ml)$/i.test(name) ? resolve(name) : name)

/** So that a stored request means the same from any directory. */
export function withAbsolutePaths(request: RunRequest): RunRequest {
  const { bot, overrides, tools, copy, log } = request
  return {
    ...withOverrides(request, { folder: overrides?.folder && resolve(overrides.folder) }),
    bot: bot && resolveIfFile(bot),
    log: log && resolveUserPath('.', log),
    tools: tools?.map(resolveIfFile),
    copy: copy?.map(({ src, dest }) => ({ src: resolveUserPath('.', src), dest })),
  }
}

export function withOverrides(request: RunRequest, overrides: BotChanges): RunRequest {
  return { ...request, overrides: { ...request.overrides, ...overrides } }
}

/** Consent to a broad folder was for one run, a chat gets answers only to its own messages, and a batch starts its own runs. */
export function repeatable({ allowBroadFolder, follows, resume, chat, batch, ...kept }: RunRequest): RunRequest {
  return kept
}
