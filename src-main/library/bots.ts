import pLimit from 'p-limit'
import { z } from 'zod'
import type { TokenProvider } from '../agent/model.ts'
import { checked } from '../common/schema-check.ts'
import { InputError } from '../contract/errors.ts'
import type { RunEvent } from '../contract/run-events.ts'
import {
  flatRequestSchema,
  requestFrom,
  type FlatRequest,
  type RunRequest,
  type RunResult,
} from '../contract/run-request.ts'
import type { Access } from '../contract/settings.ts'
import { tokensOf } from '../contract/spending.ts'
import { withEngine } from '../engine.ts'
import type { CustomEnvironment } from '../environments/custom/custom-environment.ts'
import type { AskModel } from '../models/json-reply.ts'
import type { Runs } from '../runs/runs.ts'
import { Mount } from './mount.ts'
import type { ParsedTool } from './tools.ts'

export interface Limits {
  maxIterations?: number
  timeoutSeconds?: number
  maxTokens?: number
  /** In US dollars. */
  maxCost?: number
}

export interface BotOptions extends Limits {
  /** `provider/name`, or a model of your own. Default: the bot's, then the config's. */
  model?: string | AskModel
  /** Gives the provider's key or token. It is asked again for each request. */
  tokenProvider?: TokenProvider
  /** Takes the place of the bot's own prompt. */
  systemPrompt?: string
  folderToMount?: string | Mount
  /** For a folder that is given as a path. Default: the bot's, then `review`. */
  access?: 'read-only' | 'review' | 'auto-apply' | 'read-write'
  /** Files in the folder whose keys and passwords the model may read. */
  allowSecretsIn?: string[]
  /** Names of tools, paths of their files, or what `parseToolDefinition` gave. */
  additionalTools?: (string | ParsedTool)[]
  /** Takes the place of the sandbox. */
  environment?: CustomEnvironment
  sandbox?: string
  image?: string
  /** `web` is public sites only. */
  network?: 'none' | 'listed' | 'web' | 'bridge' | 'host'
  /** Such as `pypi.org` or `10.0.0.5:8080`. With no `network`, the bot can contact only these. */
  allowHosts?: string[]
  installNetwork?: 'bridge' | 'host'
  askBeforeCommands?: boolean
  allowBroadFolder?: boolean
  /** The workspace folder. Default: `BOTYARD_HOME`, or the platform's usual place. */
  home?: string
}

export interface Watching {
  /** Stops the run, and all its children. */
  signal?: AbortSignal
  onEvent?: (event: RunEvent) => void
  /** Answers when the bot asks before each command. Without it, the answer is no. */
  approve?: (command: string) => boolean | Promise<boolean>
  /** Answers the bot's question, or Botyard's about a new `host`. Without it, no one is there. */
  answer?: (question: {
    text: string
    choices: string[]
    host?: string
  }) => string | undefined | Promise<string | undefined>
}

export interface BotResult extends RunResult {
  /** By the bot and all its children. `cost` is in US dollars, and `null` when some price is unknown. */
  spent: { iterations: number; tokens: number; cost: number | null }
}

export interface RunOptions extends Limits, Watching {
  /** Each has the `mountType` `copy`. */
  additionalMounts?: Mount[]
  /** A log file, which is copied to `/var/log/<its name>`. */
  log?: string
}

const ACCESS: Record<Mount['permission'], Access> = {
  READ_ONLY: 'read-only',
  REVIEW: 'review',
  AUTO_APPLY: 'auto-apply',
  READ_WRITE: 'read-write',
}

const callback = <Type>() => z.custom<Type>((value) => typeof value === 'function', 'give a function').optional()
const hasMethods =
  (...names: string[]) =>
  (value: unknown) =>
    names.every((name) => typeof (Object(value) as Record<string, unknown>)[name] === 'function')

const limits = { maxIterations: true, timeoutSeconds: true, maxTokens: true, maxCost: true } as const
const botOptionsSchema = flatRequestSchema
  .pick({
    ...{ ...limits, bot: true, systemPrompt: true, access: true, allowSecretsIn: true, allowBroadFolder: true },
    ...{ sandbox: true, image: true, network: true, allowHosts: true, installNetwork: true, askBeforeCommands: true },
  } as const)
  .extend({
    model: z
      .custom<string | AskModel>(
        (value) => typeof value === 'string' || hasMethods('ask', 'clearHistory')(value),
        'give provider/name, or an object with ask and clearHistory',
      )
      .optional(),
    environment: z
      .custom<CustomEnvironment>(hasMethods('start', 'stop', 'execute'), 'give an object with start, stop and execute')
      .optional(),
    tokenProvider: callback<TokenProvider>(),
    folderToMount: z.union([z.string(), z.instanceof(Mount)]).optional(),
    additionalTools: z
      .array(z.union([z.string(), z.object({ file: z.string() }).transform(({ file }) => file)]))
      .optional(),
    home: z.string().optional(),
  })
const runOptionsSchema = flatRequestSchema.pick({ ...limits, log: true }).extend({
  additionalMounts: z.array(z.instanceof(Mount)).optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onEvent: callback<Watching['onEvent']>(),
  approve: callback<Watching['approve']>(),
  answer: callback<Watching['answer']>(),
})

/** A bot with a conversation. Each run has a new sandbox, and remembers the runs before it. */
export class MicroBot {
  readonly #options: z.output<typeof botOptionsSchema>
  #lastRunId?: string
  readonly #oneAtATime = pLimit(1)

  /** `bot` is the name or the file of a bot to start from. */
  constructor(options: BotOptions & { bot?: string } = {}) {
    this.#options = checked(botOptionsSchema, options)
    const { folderToMount: folder, access } = this.#options
    if (folder instanceof Mount && (folder.mountType === 'copy' || access)) {
      const message = 'A Mount in folderToMount has the mountType "mount", and takes no access beside it.'
      throw new InputError('bad-request', message, 'Put copies in additionalMounts, and access in its permission.')
    }
  }

  /** Rejects only when the call is wrong: a run that fails resolves with its error. */
  async run(task: string, options: RunOptions = {}): Promise<BotResult> {
    const { additionalMounts = [], signal, onEvent, approve, answer, ...given } = checked(runOptionsSchema, options)
    if (additionalMounts.some(({ mountType }) => mountType !== 'copy')) {
      const hint = 'Give each of additionalMounts the mountType "copy".'
      throw new InputError('bad-request', 'A bot has only one mounted folder.', hint)
    }
    const copy = additionalMounts.map(({ hostPath, sandboxPath }) => ({ src: hostPath, dest: sandboxPath }))
    const overrides = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined))
    const request = (runs: Runs) => {
      // The user may have deleted it from the history.
      const follows = this.#lastRunId && runs.has(this.#lastRunId) ? this.#lastRunId : undefined
      return requestFrom({ ...this.#request(), ...overrides, task, copy, follows })
    }
    return this.#inTurn(request, { signal, onEvent, approve, answer })
  }

  /** Goes on with a run that was interrupted, was stopped or failed, on this bot's model and environment if it has its own. */
  resume(runId: string, watching: Watching = {}): Promise<BotResult> {
    const { allowBroadFolder } = this.#options
    return this.#inTurn((runs) => ({ ...runs.requestToResume(runId), allowBroadFolder }), watching)
  }

  /** The next run starts a new conversation. */
  clearHistory(): void {
    void this.#oneAtATime(() => (this.#lastRunId = undefined))
  }

  #inTurn(request: (runs: Runs) => RunRequest, { signal, onEvent, approve, answer }: Watching): Promise<BotResult> {
    const { home, model, environment, tokenProvider } = this.#options
    return this.#oneAtATime(() =>
      withEngine(home, async ({ runs }) => {
        await runs.recover()
        const run = await runs.start(request(runs), {
          signal,
          onEvent: (event) => onEvent?.(event),
          approve: ({ summary }) => approve?.(summary),
          answer: answer && (({ id, ...question }) => answer(question)),
          tokenProvider,
          model: typeof model === 'object' ? (await import('../models/json-reply.ts')).fromAskModel(model) : undefined,
          openSandbox:
            environment &&
            (async (_, spec) =>
              (await import('../environments/custom/custom-environment.ts')).openCustom(environment, spec)),
        })
        const result = await run.finished
        const { iterations, unpriced, cost = null } = run.state
        this.#lastRunId = run.id
        return { ...result, spent: { iterations, tokens: tokensOf(run.state), cost: unpriced ? null : cost } }
      }),
    )
  }

  #request(): Omit<FlatRequest, 'task'> {
    const { model, folderToMount: folder, additionalTools, environment, tokenProvider, home, ...same } = this.#options
    const place =
      folder instanceof Mount
        ? { folder: folder.hostPath, mountAt: folder.sandboxPath, access: ACCESS[folder.permission] }
        : { folder }
    return {
      ...same,
      ...place,
      systemPrompt: same.systemPrompt ?? (same.bot ? undefined : ''),
      model: typeof model === 'object' ? 'custom' : model,
      tools: additionalTools,
    }
  }
}

/** Answers questions about a folder, and changes nothing in it. */
export class ReadingBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'reading' })
  }
}

/** Creates and edits files in a folder. */
export class WritingBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'writing' })
  }
}

/** Finds the cause of a failure in the file that `run` is given as `log`. */
export class LogAnalysisBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'log-analysis' })
  }
}

/** Answers a question from the web. It needs Docker. */
export class BrowsingBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'browsing' })
  }
}

/** Splits a task into parts for other bots, on one budget. */
export class AgentBoss extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'boss' })
  }
}
