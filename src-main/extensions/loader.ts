import { join } from 'node:path'
import { format } from 'node:util'
import { Redactor } from '../agent/redactor.ts'
import type { Config } from '../contract/config.ts'
import { ownTools } from '../contract/content.ts'
import { toProblem, type Problem } from '../contract/errors.ts'
import { sandboxChoiceSchema } from '../contract/settings.ts'
import type { ExtensionContext } from '../extension-api.ts'
import { builtInProviders, canonicalName } from '../models/known-providers.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { Extension, type Settings } from './extension.ts'
import { surviveRejections } from './leftovers.ts'
import type { Register } from './modules.ts'
import { Additions, collect, type NamedKind } from './registration.ts'

/** Gives a module what it gets from the workspace, and keeps the secrets among that out of what it says. */
export class ExtensionLoader {
  readonly secrets = new Set<string>()
  private readonly redactor = new Redactor([])
  readonly mask = this.redactor.text
  private caFile?: string

  constructor(
    private readonly workspace: Workspace,
    private readonly onChange: () => void,
  ) {}

  settingsFrom(table: Record<string, unknown> = {}): Promise<Settings> {
    return this.reveal(table).then(
      (config) => ({ config: config as typeof table }),
      (error: unknown) => ({ problem: toProblem(error) }),
    )
  }

  /** Never rejects: a module that fails adds nothing, and has a problem. */
  async load(name: string, settings: Settings, find: () => Promise<Register>, others: Extension[], config: Config) {
    const key = JSON.stringify(settings)
    const logger = this.loggerFor(name)
    const reporting = { logger, mask: this.mask, onChange: this.onChange }
    const failed = ({ code, message, hint = 'Correct it, then restart Botyard.' }: Problem) => {
      logger.error('It was not loaded.', message, hint)
      return new Extension(key, new Additions(), reporting, { code, message: this.mask(message), hint })
    }
    if (settings.problem) return failed(settings.problem)
    surviveRejections((reason) => this.loggerFor('extensions').error('Nothing handled a rejected promise:', reason))
    try {
      // The import counts towards the time limit, since a top-level await may stall.
      const added = await collect(async (mb) => (await find())(mb), {
        config: settings.config,
        logger,
        dataFolder: join(this.workspace.home, 'extension-data', encodeURIComponent(name)),
        fetch: (url, init) => this.fetch(url, init),
        isTaken: (kind, name) => isOwn(kind, name, config) || others.some(({ added }) => added[kind].has(name)),
      })
      return new Extension(key, added, reporting)
    } catch (error) {
      return failed(toProblem(error))
    }
  }

  private loggerFor(name: string): ExtensionContext['logger'] {
    const at =
      (level: string) =>
      (...parts: unknown[]) => {
        // A text from a chat could otherwise steer the terminal.
        const text = this.mask(format(...parts)).replace(/[^\P{Cc}\n\t]/gu, '')
        process.stderr.write(`[${name}] ${level}${text}\n`)
      }
    return { info: at(''), warn: at('Warning: '), error: at('Error: ') }
  }

  private async fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    const { fetchFor } = await import('../platform/network-fetch.ts')
    // A mistake in the config must not cut a channel off.
    const config = await this.workspace.config().catch(() => undefined)
    if (config) this.caFile = config.network.ca_file
    return (await fetchFor(String(url), this.caFile))(url, init)
  }

  private async reveal(value: unknown): Promise<unknown> {
    if (typeof value === 'string') {
      return this.workspace.reveal(value, (secret) => {
        this.secrets.add(secret)
        this.redactor.add([secret])
      })
    }
    if (Array.isArray(value)) return Promise.all(value.map((item) => this.reveal(item)))
    if (typeof value !== 'object' || value === null || value instanceof Date) return value
    const entries = Object.entries(value).map(async ([key, item]) => [key, await this.reveal(item)] as const)
    return Object.fromEntries(await Promise.all(entries))
  }
}

function isOwn(kind: NamedKind, name: string, config: Config): boolean {
  if (kind === 'tool') return Object.hasOwn(ownTools, name)
  if (kind === 'channel') return name === 'console'
  if (kind === 'environment') return sandboxChoiceSchema.safeParse(name).success
  return builtInProviders.has(canonicalName(name)) || Object.hasOwn(config.providers, name)
}
