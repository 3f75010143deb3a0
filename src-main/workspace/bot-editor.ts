import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import pLimit from 'p-limit'
import { isToolPath } from '../common/bot-settings.ts'
import { firstFree } from '../common/names.ts'
import type { Bot, BotChanges, ShownBot } from '../contract/bot.ts'
import { InputError } from '../contract/errors.ts'
import type { RunRequest } from '../contract/run-request.ts'
import { readUserText, resolveUserPath, stemOf } from '../platform/files.ts'
import { rename } from '../platform/rename.ts'
import { editBotText } from './bot-text.ts'
import { fileNameFor } from './user-files.ts'
import type { Workspace } from './workspace.ts'

/** Creates and changes the user's bot files. */
export class BotEditor {
  private readonly inTurn = pLimit(1)

  constructor(readonly workspace: Workspace) {}

  /** Unlike the catalog, this takes no path. */
  async listed(id: string): Promise<Bot> {
    const { items, broken } = await this.workspace.bots()
    const damage = broken.find(({ file }) => stemOf(file) === id)?.problem
    if (damage) throw new InputError(damage.code, damage.message, damage.hint)
    const bot = items.find((bot) => bot.id === id)
    if (bot) return bot
    throw new InputError('bot-not-listed', `The workspace has no bot "${id}".`, 'Choose a bot from the list.')
  }

  /** Passes each path that `changes` would bring into the bot to `admit`, which throws to refuse it. */
  async vet({ settings }: Pick<Bot, 'settings'>, changes: BotChanges, admit: (path: string) => void): Promise<void> {
    if (typeof changes.folder === 'string' && changes.folder !== settings.folder) admit(changes.folder)
    for (const { src } of changes.copy ?? []) if (!settings.copy?.some((held) => held.src === src)) admit(src)

    const added = changes.tools?.filter((tool) => !settings.tools?.includes(tool)) ?? []
    if (added.length === 0) return
    const names = (await this.workspace.tools()).items.map(({ definition }) => definition.name)
    const stranger = added.find((tool) => isToolPath(tool) || !names.includes(tool))
    if (stranger === undefined) return
    throw new InputError('tool-not-listed', `The workspace has no tool "${stranger}".`, 'Choose a tool from the list.')
  }

  shown(bot: Bot): ShownBot {
    const { folder, copy = [] } = bot.settings
    const paths = [...(folder ? [folder] : []), ...copy.map(({ src }) => src)]
    return { ...bot, places: Object.fromEntries(paths.map((path) => [path, resolveUserPath(dirname(bot.file), path)])) }
  }

  /** A copy of the user's own bot keeps its access. Any other starts under review, unless `changes` says otherwise. */
  async create(name: string, from?: Bot, changes: BotChanges = {}): Promise<Bot> {
    const access = from && !from.builtIn ? undefined : 'review'
    const text = from ? await rawText(from.file) : ''
    return this.add(name, editBotText(text, { name, access, ...changes }, from?.file ?? name))
  }

  /** Stores `text` under a name that no bot has. */
  add(name: string, text: string): Promise<Bot> {
    return this.inTurn(async () => {
      const file = await this.freeFile(name)
      await this.workspace.files.save(file, text)
      return this.workspace.botCatalog.read(file)
    })
  }

  save(bot: Bot, changes: BotChanges): Promise<Bot> {
    return this.inTurn(async () => {
      const { file } = requireOwn(bot)
      const raw = await rawText(file)
      const edited = editBotText(raw, changes, file)
      const basedOn = raw.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
      if (edited !== raw) await this.workspace.files.save(file, edited, basedOn)
      return this.workspace.botCatalog.read(file)
    })
  }

  /** A built-in bot becomes the user's own file of the same name, which takes its place. */
  async allowHost({ id, file, builtIn }: Bot, host: string): Promise<void> {
    const { botCatalog, files } = this.workspace
    const bot = await botCatalog.find(builtIn ? id : file)
    const changes = { allow_hosts: [...new Set([...(bot.settings.allow_hosts ?? []), host])] }
    if (bot.builtIn) await files.save(join(botCatalog.userFolder, `${id}.md`), await this.textWith(bot, changes))
    else await this.save(bot, changes)
  }

  /** The file follows the name. */
  async rename(bot: Bot, name: string): Promise<Bot> {
    await this.save(bot, { name })
    return this.inTurn(async () => {
      const file = await this.freeFile(name, bot)
      await rename(bot.file, file)
      await this.workspace.notes.move(bot.id, stemOf(file))
      return this.workspace.botCatalog.read(file)
    })
  }

  /** Refuses any file but one of the user's bots, sound or broken. */
  async requireOwnFile(file: string): Promise<void> {
    const { items, broken } = await this.workspace.bots()
    const listed = [...items, ...broken].some((entry) => entry.file === file)
    if (listed && dirname(file) === this.workspace.botCatalog.userFolder) return
    throw new InputError('bot-not-listed', `${file} is not one of your bots.`, 'Choose a bot from the list.')
  }

  /** Moves the file to the workspace's trash, with its notes, which a later bot of that name must not inherit. */
  async delete(file: string): Promise<void> {
    await this.requireOwnFile(file)
    await this.inTurn(() => this.workspace.files.discard(file))
    await this.workspace.notes.clear(stemOf(file))
  }

  /** Runs the bot with `changes`, which are saved first if it is the user's own. */
  async requestFor(bot: Bot, changes: BotChanges): Promise<Omit<RunRequest, 'task'>> {
    return bot.builtIn ? { bot: bot.id, overrides: changes } : { bot: (await this.save(bot, changes)).id }
  }

  async textWith(bot: Bot, changes: BotChanges): Promise<string> {
    return editBotText(await readUserText(bot.file), changes, bot.file)
  }

  /** A file named as a built-in would take its place, so those names are not free either. */
  private async freeFile(name: string, own?: Bot): Promise<string> {
    const taken = new Set((await this.workspace.bots()).items.map(({ id }) => id.toLowerCase()))
    const fileOf = (id: string) => join(this.workspace.botCatalog.userFolder, `${id}.md`)
    const id = firstFree(fileNameFor(name), (id) => id !== own?.id && (taken.has(id) || existsSync(fileOf(id))))
    return id === own?.id ? own.file : fileOf(id)
  }
}

/** With its byte-order mark and line ends, which `readUserText` drops. */
async function rawText(file: string): Promise<string> {
  await readUserText(file)
  return readFile(file, 'utf8')
}

function requireOwn(bot: Bot): Bot {
  if (!bot.builtIn) return bot
  throw new InputError('built-in-bot', `The built-in bot "${bot.id}" cannot be changed.`, 'Save it as your own bot.')
}
