import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, extname, join, posix } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { strToU8 } from 'fflate'
import { parse } from 'yaml'
import { isToolPath } from '../common/bot-settings.ts'
import { firstFree } from '../common/names.ts'
import { hostActionsOf } from '../common/tool-words.ts'
import { botSettingsSchema, type Bot, type BotChanges, type ImportPreview } from '../contract/bot.ts'
import { InputError, messageOf } from '../contract/errors.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { readUserText, resolveUserPath, stemOf } from '../platform/files.ts'
import { readArchive, sizeLimit, textOf, writeArchive, type Entries } from './bot-archive.ts'
import { contentOf, layOut, toolFromArchive, toolFromDisk, type PortableTool } from './bot-bundle-tools.ts'
import type { BotEditor } from './bot-editor.ts'
import { parseBot, splitBotText } from './bot-file.ts'
import { editBotText, rewrite } from './bot-text.ts'
import { fileNameFor } from './user-files.ts'
import type { Workspace } from './workspace.ts'

const SECRET_KEY = /(key|token|secret|password|credential)s?$/i

/** A file that has been read and checked, and of which nothing is stored yet. */
export interface Offer {
  preview: ImportPreview
  accept(): Promise<Bot>
}

/** Carries a bot and its tools between workspaces. */
export class BotBundles {
  private readonly workspace: Workspace

  constructor(private readonly editor: BotEditor) {
    this.workspace = editor.workspace
  }

  /** Resolves to what was left out, in words. */
  async export(original: Bot, changes: BotChanges, path: string): Promise<string[]> {
    const { file, id } = original
    const text = await this.editor.textWith(original, changes)
    const { folder, copy = [], tools: named = [] } = parseBot(text, file, false).settings
    const keys = Object.keys((parse(splitBotText(text, file).frontMatter) as object | null) ?? {})
    const secrets = keys.filter((key) => SECRET_KEY.test(key) && !(key in botSettingsSchema.shape))
    const leftOut = [
      ...(folder ? [`The folder ${folder}`] : []),
      ...copy.map(({ src }) => `The extra file ${src}`),
      ...secrets.map((key) => `The setting ${key}`),
    ]

    const entries: Entries = new Map()
    const count = sizeLimit('This bot')
    const found = await Promise.all(named.map((tool) => this.workspace.toolCatalog.find(tool, dirname(file))))
    const tools = new Map(found.map((tool) => [tool.definition.name, tool]))
    for (const [name, tool] of tools) {
      if (tool.builtIn) continue
      const portable = await toolFromDisk(tool, count, (path) => leftOut.push(`${path}, which ${name} copies`))
      const stem = firstFree(fileNameFor(name), (stem) => entries.has(`tools/${stem}.yaml`))
      for (const [path, data] of layOut(portable, stem, name, 'drop')) entries.set(`tools/${path}`, data)
    }

    const removals = ['folder', 'copy', ...secrets].map((key): [string, unknown] => [key, null])
    const withNames = editBotText(text, named.length > 0 ? { tools: [...tools.keys()] } : {}, file)
    entries.set(`${id}.md`, strToU8(rewrite(withNames, file, removals)))
    await writeFileAtomic(path, writeArchive(entries)).catch((error: unknown) => {
      throw new InputError('unwritable-file', `${path} cannot be written: ${messageOf(error)}`, 'Choose another place.')
    })
    return leftOut
  }

  /** Takes a zip from `export`, or a bot's own file. */
  async open(path: string): Promise<Offer> {
    const { botName, text, entries } = await read(path)
    const parsed = parseBot(text, botName, false)
    const carried = [...entries.keys()]
      .filter((name) => /^tools\/[^/.][^/]*\.ya?ml$/i.test(name))
      .map((name) => ({ file: name, tool: toolFromArchive(name, entries) }))
    const toolFor = (entry: string) =>
      carried.find(({ file, tool }) =>
        isToolPath(entry) ? posix.normalize(entry) === file : tool.definition.name === entry,
      )?.tool
    const named = parsed.settings.tools ?? []
    const tools = [...new Set(named.flatMap((entry) => toolFor(entry) ?? []))]
    const { botCatalog, toolCatalog } = this.workspace

    const preview: ImportPreview = {
      path,
      bot: this.editor.shown({ ...parsed, file: join(botCatalog.userFolder, botName) }),
      tools: tools.map(({ definition, sources }) => ({
        name: definition.name,
        isExternal: definition.tool_type === 'external',
        commands:
          definition.tool_type === 'external'
            ? hostActionsOf(definition)
            : [...definition.install_commands, ...definition.verify_commands, ...definition.setup_commands],
        secrets: definition.env_variables,
        outsideFiles: definition.files_to_copy.flatMap(({ src }, index) =>
          sources[index] ? [] : resolveUserPath(toolCatalog.userFolder, src),
        ),
      })),
    }
    const accept = async () => {
      const written: string[] = []
      try {
        const names = new Map<PortableTool | undefined, string>()
        for (const tool of tools) names.set(tool, await this.store(tool, written))
        const renamed = named.map((entry) => names.get(toolFor(entry)) ?? entry)
        const { items } = await this.workspace.bots()
        const isTaken = (name: string) => items.some(({ settings }) => settings.name === name)
        const ownName = parsed.settings.name
        const name = ownName && firstFree(ownName, isTaken, ' ')
        const changes = { name, tools: tools.length > 0 ? renamed : undefined }
        return await this.editor.add(parsed.id, editBotText(text, changes, botName))
      } catch (error) {
        await Promise.all(written.map((path) => rm(path, { recursive: true, force: true })))
        throw error
      }
    }
    return { preview, accept }
  }

  /** Resolves to the tool's name here. One that the workspace already has is not stored again. */
  private async store(tool: PortableTool, written: string[]): Promise<string> {
    const folder = this.workspace.toolCatalog.userFolder
    const { items, broken } = await this.workspace.tools()
    const wanted = isToolPath(tool.definition.name) ? fileNameFor(tool.definition.name) : tool.definition.name
    for (const held of items.filter(({ definition }) => definition.name.startsWith(wanted))) {
      const portable = await toolFromDisk(held, sizeLimit(held.file), () => {}).catch(() => undefined)
      if (portable && isDeepStrictEqual(contentOf(portable), contentOf(tool))) return held.definition.name
    }

    // Bots also find a tool by the name of its file.
    const stems = [...items, ...broken].map(({ file }) => stemOf(file))
    const taken = new Set([...stems, ...items.map(({ definition }) => definition.name)])
    const name = firstFree(wanted, (name) => taken.has(name))
    const placesOf = (stem: string) => [join(folder, stem), join(folder, `${stem}.yaml`)]
    const stem = firstFree(fileNameFor(name), (stem) => taken.has(stem) || placesOf(stem).some(existsSync))
    written.push(...placesOf(stem))
    // An earlier file of this name may have been trusted.
    await this.workspace.consents.hostTools.remove(join(folder, `${stem}.yaml`))
    for (const [path, data] of layOut(tool, stem, name, 'keep')) {
      await mkdir(dirname(join(folder, path)), { recursive: true })
      await writeFile(join(folder, path), data, { flag: 'wx' })
    }
    return name
  }
}

async function read(path: string): Promise<{ botName: string; text: string; entries: Entries }> {
  const extension = extname(path).toLowerCase()
  if (extension === '.md') return { botName: basename(path), text: await readUserText(path), entries: new Map() }
  if (extension !== '.zip') {
    const hint = "Choose an exported .zip, or a bot's .md file."
    throw new InputError('bad-bundle', `${basename(path)} is not a bot.`, hint)
  }
  const { botName, entries } = await readArchive(path)
  return { botName, text: textOf(botName, entries.get(botName)), entries }
}
