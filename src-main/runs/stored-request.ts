import { resolve } from 'node:path'
import type { RunSetup } from '../contract/run-events.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { resolveUserPath } from '../platform/files.ts'

export type FollowUp = Pick<RunRequest, 'task' | 'askBeforeCommands'>

const resolveIfFile = (name: string) => (/[\\/]|\.(md|ya?ml)$/i.test(name) ? resolve(name) : name)

/** So that a stored request means the same from any directory. */
export function withAbsolutePaths(request: RunRequest): RunRequest {
  const { bot, folder, tools, copy, log } = request
  return {
    ...request,
    bot: bot && resolveIfFile(bot),
    folder: folder && resolve(folder),
    log: log && resolveUserPath('.', log),
    tools: tools?.map(resolveIfFile),
    copy: copy?.map(({ src, dest }) => ({ src: resolveUserPath('.', src), dest })),
  }
}

/** Consent to a broad folder was for one run, a chat gets answers only to its own messages, and a batch starts its own runs. */
export function repeatedRequest({ request, folder, access }: RunSetup): RunRequest {
  const { allowBroadFolder, follows, resume, chat, batch, ...kept } = request
  return { ...kept, folder, access }
}

export function followUpRequest(id: string, setup: RunSetup, next: FollowUp): RunRequest {
  const askBeforeCommands = next.askBeforeCommands ?? setup.request.askBeforeCommands
  return { ...repeatedRequest(setup), task: next.task, askBeforeCommands, follows: id }
}

export function resumedRequest(id: string, setup: RunSetup): RunRequest {
  return { ...repeatedRequest(setup), follows: id, resume: true }
}
