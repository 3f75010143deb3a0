import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import envPaths from 'env-paths'
import type { Bot } from '../contract/bot.ts'
import type { Config } from '../contract/config.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import { readUserText } from '../platform/files.ts'
import { packagePath } from '../platform/package-path.ts'
import { BotEditor } from './bot-editor.ts'
import { parseBot } from './bot-file.ts'
import { Catalog, type Listing } from './catalog.ts'
import { parseConfig, type LoadedConfig } from './config-file.ts'
import { Grants } from './grants.ts'
import { ToolEditor } from './tool-editor.ts'
import { parseTool } from './tool-file.ts'
import { UserFiles } from './user-files.ts'
import type { Area } from './watch.ts'

/** The one folder that holds all that a user has set up. */
export class Workspace {
  readonly home: string
  readonly configFile: string
  readonly files: UserFiles
  readonly botEditor = new BotEditor(this)
  readonly toolEditor = new ToolEditor(this)
  readonly grants: Grants
  readonly botCatalog: Catalog<Bot>
  readonly toolCatalog: Catalog<ToolFile>

  constructor(home = process.env.BOTYARD_HOME || envPaths('botyard', { suffix: '' }).data) {
    this.home = resolve(home)
    this.configFile = join(this.home, 'config.toml')
    this.files = new UserFiles(join(this.home, 'trash'))
    this.grants = new Grants(join(this.home, 'grants'))
    this.botCatalog = new Catalog({
      noun: 'bot',
      extensions: ['.md'],
      userFolder: join(this.home, 'agents'),
      builtInFolder: packagePath('resources', 'bots'),
      parse: parseBot,
      nameOf: (bot) => bot.id,
    })
    this.toolCatalog = new Catalog({
      noun: 'tool',
      extensions: ['.yaml', '.yml'],
      userFolder: join(this.home, 'tools'),
      builtInFolder: packagePath('tools'),
      parse: parseTool,
      nameOf: (tool) => tool.definition.name,
    })
  }

  async loadConfig(): Promise<LoadedConfig> {
    return parseConfig(existsSync(this.configFile) ? await readUserText(this.configFile) : '', this.configFile)
  }

  async config(): Promise<Config> {
    return (await this.loadConfig()).config
  }

  /** The value of a variable that a tool declares. */
  variable(name: string): Promise<string | undefined> {
    return Promise.resolve(process.env[name])
  }

  /** Resolves to the way to stop watching. */
  async watch(onChange: (area: Area) => void): Promise<() => Promise<void>> {
    await mkdir(this.home, { recursive: true })
    return (await import('./watch.ts')).watchWorkspace(this.home, onChange)
  }

  bots(): Promise<Listing<Bot>> {
    return this.botCatalog.list()
  }

  tools(): Promise<Listing<ToolFile>> {
    return this.toolCatalog.list()
  }
}
