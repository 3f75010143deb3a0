import { existsSync } from 'node:fs'
import { cp, realpath, rm } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { isExternalIn, nameIn, setValue, sourcesIn } from '../common/tool-text.ts'
import { InputError, toProblem } from '../contract/errors.ts'
import type { ToolTemplate } from '../contract/ipc/tools.ts'
import type { ToolFile } from '../contract/tool-definition.ts'
import type { AddedTool, ToolDraft, ToolEntry } from '../contract/workbench.ts'
import { ifExists, isWithin, namesIn, readUserText, resolveUserPath, stemOf } from '../platform/files.ts'
import { packagePath } from '../platform/package-path.ts'
import { isNewerFormat, rethrowNewer } from '../platform/stored-format.ts'
import { ToolVerifications } from './tool-verifications.ts'
import { fileNameFor } from './user-files.ts'
import type { Workspace } from './workspace.ts'
import { parseTool } from './yaml-file.ts'

const BUNDLED_FOLDER = packagePath('tools')
const EXTERNAL_NOTE = 'It is not trusted yet. Of the files beside it, only those that it lists to copy came along.'
const isToolFile = (file: string) => /^[^.].*\.ya?ml$/i.test(basename(file))

/** Creates and changes the user's tool files. Apart from `import`, it touches no file outside the two tool folders. */
export class ToolEditor {
  constructor(private readonly workspace: Workspace) {}

  get verifications(): ToolVerifications {
    return new ToolVerifications(join(this.workspace.home, 'verified'))
  }

  private get folder(): string {
    return this.workspace.toolCatalog.userFolder
  }

  /** In the catalog's order, and with the broken and hidden files that it leaves out. */
  async entries(): Promise<ToolEntry[]> {
    const files = [...(await filesIn(this.folder)), ...(await filesIn(BUNDLED_FOLDER))]
    const entries = await Promise.all(files.map((file) => this.entryOf(file)))
    for (const entry of entries.filter(({ problem }) => !problem)) {
      const first = entries.find(({ name, problem }) => !problem && name === entry.name)
      if (first !== entry) entry.hiddenBy = first?.file
    }
    for (const bot of (await this.workspace.bots()).items) {
      for (const named of new Set(bot.settings.tools)) {
        const entry =
          entries.find(({ file }) => file === resolve(dirname(bot.file), named)) ??
          entries.find(({ name }) => name === named) ??
          entries.find(({ file }) => stemOf(file) === named)
        entry?.usedBy.push(bot.settings.name ?? bot.id)
      }
    }
    return entries
  }

  parse({ file, text }: ToolDraft): ToolFile {
    this.requireListed(file)
    return parseTool(text, file, dirname(file) === BUNDLED_FOLDER)
  }

  async create(template: ToolTemplate, name: string): Promise<AddedTool> {
    const file = packagePath('resources', 'tool-templates', `${template}.yaml`)
    const added = await this.add({ file, text: await readUserText(file) }, fileNameFor(name))
    return { file: added.file, notes: [] }
  }

  /** A file with mistakes is taken too, to be mended in the editor. */
  async import(file: string): Promise<AddedTool> {
    if (!/\.ya?ml$/i.test(file)) {
      throw new InputError('not-a-tool', `${basename(file)} is not a tool.`, 'Choose a file that ends in .yaml.')
    }
    const text = await readUserText(file)
    return this.add({ file, text }, nameIn(text) ?? stemOf(file))
  }

  duplicate(draft: ToolDraft): Promise<AddedTool> {
    this.requireListed(draft.file)
    return this.add(draft, `${nameIn(draft.text) ?? stemOf(draft.file)}_copy`)
  }

  async save({ file, text }: ToolDraft, basedOn: string): Promise<void> {
    this.requireOwn(file)
    await this.workspace.toolCatalog.read(file).catch(rethrowNewer)
    await this.workspace.files.save(file, text, basedOn)
  }

  /** Its folder of companions goes too, unless another tool copies from there. */
  async delete(file: string): Promise<void> {
    this.requireOwn(file)
    const companions = join(this.folder, stemOf(file))
    const users = (await this.entries()).filter(({ file: other, text = '' }) =>
      sourcesIn(text).some((source) => isWithin(companions, resolveUserPath(dirname(other), source))),
    )
    await this.workspace.consents.hostTools.remove(file)
    await this.workspace.files.discard(file)
    if (users.length === 1 && users[0]?.file === file) await ifExists(this.workspace.files.discard(companions))
    await this.verifications.forget(file)
  }

  requireListed(file: string): void {
    if (isToolFile(file) && [this.folder, BUNDLED_FOLDER].includes(dirname(file))) return
    throw new InputError('tool-not-listed', `The workspace has no tool at ${file}.`, 'Choose a tool from the list.')
  }

  private requireOwn(file: string): void {
    this.requireListed(file)
    if (dirname(file) === this.folder) return
    throw new InputError('built-in-tool', 'A built-in tool cannot be changed.', 'Duplicate it, and change the copy.')
  }

  private async entryOf(file: string): Promise<ToolEntry> {
    const entry: ToolEntry = { file, builtIn: dirname(file) === BUNDLED_FOLDER, name: stemOf(file), usedBy: [] }
    try {
      entry.text = await readUserText(file)
      entry.verified = await this.verifications.of(file)
      const { name, description } = parseTool(entry.text, file, entry.builtIn).definition
      return { ...entry, name, description: description ?? undefined }
    } catch (error) {
      // Without its text, the editor does not open.
      return { ...entry, text: isNewerFormat(error) ? undefined : entry.text, problem: toProblem(error) }
    }
  }

  private async add(source: ToolDraft, wanted: string): Promise<AddedTool> {
    const { name, stem } = await this.freeName(wanted)
    const file = join(this.folder, `${stem}.yaml`)
    const companions = join(this.folder, stem)
    try {
      const { text, notes } = await bringCompanions(source, companions)
      if (name !== wanted) notes.unshift(`There is already a tool named ${wanted}, so this one is ${name}.`)
      if (isExternalIn(text)) {
        // An earlier file of this name may have been trusted.
        await this.workspace.consents.hostTools.remove(file)
        notes.push(EXTERNAL_NOTE)
      }
      await this.workspace.files.save(file, nameIn(text) === name ? text : setValue(text, ['name'], name))
      return { file, notes }
    } catch (error) {
      await rm(companions, { recursive: true, force: true })
      throw error
    }
  }

  /** Neither the name, nor a file or folder named after it, is in use. */
  private async freeName(wanted: string): Promise<{ name: string; stem: string }> {
    const taken = (await this.entries()).flatMap(({ name, file }) => [name, stemOf(file).toLowerCase()])
    for (let count = 1; ; count++) {
      const suffix = count > 1 ? `_${count}` : ''
      const [name, stem] = [wanted + suffix, fileNameFor(wanted) + suffix]
      if (!taken.includes(name) && !taken.includes(stem) && !existsSync(join(this.folder, stem))) return { name, stem }
    }
  }
}

async function filesIn(folder: string): Promise<string[]> {
  const names = (await namesIn(folder)).filter(isToolFile).sort()
  return names.map((name) => join(folder, name))
}

/**
 * Copies the files that lie beside a tool into `folder`, a new one beside its copy, and points the text at them.
 * Any other file stays where it is, so that the user is still asked before a sandbox gets it.
 */
export async function bringCompanions(source: ToolDraft, folder: string): Promise<{ text: string; notes: string[] }> {
  const base = dirname(source.file)
  const realBase = (await ifExists(realpath(base))) ?? base
  const brought: string[] = []
  const notes: string[] = []
  const sources = sourcesIn(source.text)
  const ownFolder = stemOf(source.file)
  const routeTo = (src: string) => relative(base, resolveUserPath(base, src)).split(sep)
  // A folder named after the tool becomes the new one, unless that could put two files in one place.
  const skipped = sources.every((src) => routeTo(src)[0] === ownFolder && routeTo(src).length > 1) ? 1 : 0

  let { text } = source
  for (const [index, src] of sources.entries()) {
    if (!src || isAbsolute(src) || /^~(?=$|[\\/])/.test(src)) continue
    const named = resolveUserPath(base, src)
    const real = await ifExists(realpath(named))
    if (!real) {
      notes.push(`It copies ${src}, which was not found beside it.`)
      continue
    }
    // The top folder may be all of Downloads, and hidden files are where keys are kept.
    const isCompanion = [routeTo(src), relative(realBase, real).split(sep)].flat().every((part) => /^[^.]/.test(part))
    let place = named
    if (isCompanion && isWithin(realBase, real) && !isWithin(real, folder)) {
      const route = routeTo(src).slice(skipped)
      await cp(real, join(folder, ...route), { recursive: true, verbatimSymlinks: true, force: false })
      place = [basename(folder), ...route].join('/')
      brought.push(src)
    }
    if (place !== src) text = setValue(text, ['files_to_copy', index, 'src'], place)
  }
  if (brought.length > 0) notes.push(`Copied along with it: ${brought.join(', ')}.`)
  return { text, notes }
}
