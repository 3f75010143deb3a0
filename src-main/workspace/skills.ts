import { existsSync } from 'node:fs'
import { cp, readdir, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { isCollection, isMap, parseDocument } from 'yaml'
import { z } from 'zod'
import type { Config } from '../contract/config.ts'
import type { Skill } from '../contract/content.ts'
import { InputError, toProblem, type Listing } from '../contract/errors.ts'
import { writtenVersionSchema } from '../contract/format-versions.ts'
import { namesIn, readUserText } from '../platform/files.ts'
import { splitBotText } from './bot-file.ts'
import { editBotText } from './bot-text.ts'
import type { ConfigSource } from './config-file.ts'
import { fileNameFor } from './user-files.ts'
import { parseYamlFile } from './yaml-file.ts'

const SKILL_FILE = 'SKILL.md'
const SHARED_FOLDERS = ['.minibot/skills', '.agents/skills']

const frontMatterSchema = z.object({
  name: z.coerce.string().trim().nullish(),
  description: z.string().trim().min(1, 'say what the skill does and when to use it').max(2000),
  botyard_version: writtenVersionSchema('skill'),
})

/** A top-level key, with the lines that are indented below it. */
const ENTRY = /^([\w-]+):(.*(?:\n[ \t].*)*)/gm

/** Other products take a value as it is written where YAML cannot read it, as in `description: Use for: seeds`. */
async function readSkillText(file: string): Promise<string> {
  const text = await readUserText(file)
  const { frontMatter } = splitBotText(text, file)
  const quoted = frontMatter.replace(ENTRY, (entry, key: string, value: string) => {
    const { errors, contents } = parseDocument(entry)
    const isNoText = key === 'description' && isMap(contents) && isCollection(contents.items[0]?.value)
    const isOwnFault = errors.some(({ code }) => code === 'TAB_AS_INDENT')
    const mustQuote = (errors.length > 0 || isNoText || /^ *\*\W/.test(value)) && !isOwnFault
    return mustQuote ? `${key}: ${JSON.stringify(value.trim().replace(/\s*\n\s*/g, ' '))}` : entry
  })
  return text.replace(frontMatter, () => quoted)
}

export async function readSkill(file: string): Promise<Skill> {
  const { frontMatter, linesAbove, body } = splitBotText(await readSkillText(file), file)
  const { name, description } = parseYamlFile('skill', frontMatterSchema, { text: frontMatter, file, linesAbove }).value
  return { name: name || basename(dirname(file)), description, body: body.trim(), file }
}

/** Every call reads the disk, so edits apply at once. */
export class Skills {
  constructor(private readonly workspace: ConfigSource) {}

  /** The only skills that Botyard changes. */
  get ownFolder(): string {
    return this.workspace.besideConfig('skills')
  }

  /** A broken one is reported and the rest load. The first of a name wins. */
  async list({ tools }: Config): Promise<Listing<Skill>> {
    const named = ['skills', ...tools.skills.paths, ...SHARED_FOLDERS].map((path) => this.workspace.besideConfig(path))
    const items = new Map<string, Skill>()
    const broken: Listing<Skill>['broken'] = []
    const report = (file: string) => (error: unknown) => void broken.push({ file, problem: toProblem(error) })
    for (const folder of new Set([...named, ...SHARED_FOLDERS.map((path) => join(homedir(), path))])) {
      const names = (await namesIn(folder).catch(report(folder))) ?? []
      for (const file of names.sort().map((name) => join(folder, name, SKILL_FILE))) {
        const skill = existsSync(file) ? await readSkill(file).catch(report(file)) : undefined
        if (skill && !items.has(skill.name)) items.set(skill.name, skill)
      }
    }
    return { items: [...items.values()], broken }
  }

  async create(name: string, description: string, body: string): Promise<void> {
    const file = join(await this.freeFolder(fileNameFor(name)), SKILL_FILE)
    await this.workspace.files.save(file, editBotText('', { name: fileNameFor(name), description, prompt: body }, file))
  }

  /** Keeps the file's comments and other keys. Refuses when it no longer holds what was `shown`. */
  async save(shown: Omit<Skill, 'name'>, description: string, body: string): Promise<void> {
    const file = await this.requireOwn(shown.file)
    const now = await readSkill(file)
    if (now.description !== shown.description || now.body !== shown.body) {
      const hint = 'Discard your edits to see it.'
      throw new InputError('changed-outside', `${file} was changed by another program.`, hint)
    }
    await this.workspace.files.save(file, editBotText(await readSkillText(file), { description, prompt: body }, file))
  }

  async import(folder: string): Promise<void> {
    const { name } = await readSkill(join(folder, SKILL_FILE))
    const companions = await companionsOf(folder)
    const target = await this.freeFolder(name)
    for (const path of [...companions.map(({ path }) => path), SKILL_FILE])
      await cp(join(folder, path), join(target, path), { dereference: true })
  }

  async remove(file: string): Promise<void> {
    await this.workspace.files.discard(dirname(await this.requireOwn(file)))
  }

  private async freeFolder(name: string): Promise<string> {
    const { items } = await this.list(await this.workspace.config())
    if (!items.some((skill) => skill.name === name)) return this.workspace.files.freePath(this.ownFolder, name, '')
    throw new InputError('skill-exists', `There is a skill named "${name}" already.`, 'Remove it, or use another name.')
  }

  private async requireOwn(file: string): Promise<string> {
    const names = await namesIn(this.ownFolder)
    if (names.some((name) => join(this.ownFolder, name, SKILL_FILE) === file)) return file
    throw new InputError('skill-not-own', `${file} is not in the workspace's skills.`, 'Change it where it is kept.')
  }
}

const MAX_FILES = 500
const MAX_MEGABYTES = 50

export interface Companion {
  /** With `/` between its parts. */
  path: string
  mode: number
}

/** The files beside a SKILL.md. Hidden ones may hold keys and a link may lead anywhere, so both are left out. */
export async function companionsOf(folder: string): Promise<Companion[]> {
  const found: Companion[] = []
  let bytes = 0
  async function visit(above: string): Promise<void> {
    const entries = await readdir(join(folder, above), { withFileTypes: true })
    for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name))) {
      const path = above + entry.name
      if (entry.name.startsWith('.') || entry.name === 'node_modules' || path === 'SKILL.md') continue
      if (entry.isDirectory()) await visit(`${path}/`)
      if (!entry.isFile()) continue
      const { size, mode } = await stat(join(folder, path))
      bytes += size
      if (found.push({ path, mode: mode & 0o777 }) <= MAX_FILES && bytes <= MAX_MEGABYTES * 2 ** 20) continue
      const message = `${folder} holds more than ${MAX_FILES} files or ${MAX_MEGABYTES} MB.`
      throw new InputError('skill-too-large', message, 'Take out what the skill does not need.')
    }
  }
  await visit('')
  return found
}
