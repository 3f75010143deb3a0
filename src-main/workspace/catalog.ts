import { extname, join, resolve } from 'node:path'
import { suggest } from '../common/schema-check.ts'
import { InputError, toProblem, type Listing } from '../contract/errors.ts'
import { namesIn, readUserText, stemOf } from '../platform/files.ts'

interface CatalogOptions<Item> {
  noun: string
  extensions: string[]
  userFolder(): string
  /** Settles where `userFolder` is. */
  locate?(): Promise<unknown>
  builtInFolder: string
  parse(text: string, file: string, builtIn: boolean): Item
  nameOf(item: Item): string
  /** The name is always the file's, so finding one need not read the others. */
  isNamedByFile?: boolean
}

/** The user's files of one kind, over the built-in ones. Every call reads the disk, so edits apply at once. */
export class Catalog<Item extends { file: string }> {
  constructor(private readonly options: CatalogOptions<Item>) {}

  get userFolder(): string {
    return this.options.userFolder()
  }

  /** A broken file is reported and the rest load. The first of a name wins. `stem` narrows it to such files. */
  async list(stem?: string): Promise<Listing<Item>> {
    const items = new Map<string, Item>()
    const broken: Listing<Item>['broken'] = []
    await this.options.locate?.()
    for (const folder of [this.userFolder, this.options.builtInFolder]) {
      const names = await namesIn(folder)
      for (const name of names.filter((name) => !name.startsWith('.') && this.hasExtension(name)).sort()) {
        if (stem !== undefined && stemOf(name) !== stem) continue
        const file = join(folder, name)
        try {
          const item = await this.read(file, folder === this.options.builtInFolder)
          if (!items.has(this.options.nameOf(item))) items.set(this.options.nameOf(item), item)
        } catch (error) {
          broken.push({ file, problem: toProblem(error) })
        }
      }
    }
    return { items: [...items.values()], broken }
  }

  /** A relative path starts at `base`. */
  async find(nameOrFile: string, base = '.'): Promise<Item> {
    if (this.hasExtension(nameOrFile) || /[\\/]/.test(nameOrFile)) return this.read(resolve(base, nameOrFile))

    const named = this.options.isNamedByFile ? await this.list(nameOrFile) : undefined
    const { items, broken } = named?.items.length ? named : await this.list()
    // The user's broken file must not quietly give way to a built-in one, which may have more access.
    const damaged = broken.find(({ file }) => stemOf(file) === nameOrFile)?.problem
    if (damaged) throw new InputError(damaged.code, damaged.message, damaged.hint)

    const item =
      items.find((item) => this.options.nameOf(item) === nameOrFile) ??
      items.find(({ file }) => stemOf(file) === nameOrFile)
    if (item) return item
    const { noun } = this.options
    const known = items.map((item) => this.options.nameOf(item))
    const hints = [suggest(nameOrFile, known), ...broken.map(({ problem }) => `Not loaded: ${problem.message}`)]
    throw new InputError(`unknown-${noun}`, `There is no ${noun} named "${nameOrFile}".`, hints.join('\n'))
  }

  async read(file: string, builtIn = false): Promise<Item> {
    return this.options.parse(await readUserText(file), file, builtIn)
  }

  private hasExtension(name: string): boolean {
    return this.options.extensions.includes(extname(name).toLowerCase())
  }
}
