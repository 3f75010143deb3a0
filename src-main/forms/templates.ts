import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { z } from 'zod'
import { checkValue, suggest } from '../common/schema-check.ts'
import { InputError, messageOf, orUndefined, toProblem, type Unreadable } from '../contract/errors.ts'
import {
  AUTO_TEMPLATE,
  formResultSchema,
  type FormResult,
  type TemplateList,
  type TemplateSummary,
} from '../contract/forms.ts'
import { writeFileAtomic } from '../platform/atomic-write.ts'
import { namesIn, readUserText } from '../platform/files.ts'
import { Spellings } from '../platform/spellings.ts'
import { refuseNewer, rethrowNewer, storedJson } from '../platform/stored-format.ts'
import { fileNameFor, type UserFiles } from '../workspace/user-files.ts'
import type { ReadOptions } from './reader.ts'

const MAX_MEGABYTES = 32
const HOW_TO_MAKE = 'Use the JSON that Botyard gave for one copy of the form.'

const storedSchema = formResultSchema.extend({ name: z.string().optional() })
type Stored = z.infer<typeof storedSchema>

/** Forms saved under a name, to read other copies by. Names that differ only in case or punctuation are one. */
export class FormTemplates {
  constructor(
    private readonly folder: string,
    private readonly files: UserFiles,
  ) {}

  async list(): Promise<TemplateList> {
    const unreadable: Unreadable[] = []
    const summaries: TemplateSummary[] = []
    for (const entry of await namesIn(this.folder)) {
      const file = join(this.folder, entry)
      const stem = basename(entry, '.json')
      const note = (error: unknown) => void unreadable.push({ id: stem, problem: toProblem(error) })
      const stored = entry.endsWith('.json') && (await readTemplate(file).catch(note))
      if (!stored) continue
      summaries.push({ name: this.nameOf(file, stored.name), source: stored.source, fieldCount: stored.fields.length })
    }
    return { items: summaries.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true })), unreadable }
  }

  async load(name: string): Promise<FormResult> {
    return this.read(await this.existing(name))
  }

  /** A name that ends in .json, or holds a slash and is not a saved one, is the path of a result. */
  async locate(nameOrFile: string): Promise<string> {
    const isSaved = existsSync(this.fileOf(nameOrFile))
    const isPath = /\.json$/i.test(nameOrFile) || (!isSaved && (/[\\/]/.test(nameOrFile) || existsSync(nameOrFile)))
    return isPath ? resolve(nameOrFile) : this.existing(nameOrFile)
  }

  async find(given: FormResult | string): Promise<FormResult> {
    return typeof given === 'string' ? this.read(await this.locate(given)) : checkTemplate(given, 'The result')
  }

  /** Its `kind` is the name that its copies get. */
  async read(file: string): Promise<FormResult> {
    const { name, ...template } = await readTemplate(file)
    return dirname(file) === this.folder ? { ...template, kind: this.nameOf(file, name) } : template
  }

  /** All that can be read. */
  async loadAll(): Promise<FormResult[]> {
    return Promise.all((await this.list()).items.map(({ name }) => this.load(name)))
  }

  /** As `choose`, but never by a path. */
  async chooseSaved(name: string): Promise<Pick<ReadOptions, 'template' | 'fit'>> {
    return name === AUTO_TEMPLATE ? this.choose([name]) : { template: await this.load(name) }
  }

  /** How to read by these names, paths or results. `auto` stands for every saved template, and lets a file fit none. */
  async choose(given: readonly (FormResult | string)[]): Promise<Pick<ReadOptions, 'template' | 'fit'>> {
    const isAuto = (one: FormResult | string) => one === AUTO_TEMPLATE && !existsSync(this.fileOf(AUTO_TEMPLATE))
    const template = await Promise.all(given.filter((one) => !isAuto(one)).map((one) => this.find(one)))
    return given.some(isAuto) ? { template: [...template, ...(await this.loadAll())], fit: 'optional' } : { template }
  }

  /** Keeps no filled-in value, and so no table or other writing. A template that had the name goes to the trash. */
  async save(name: string, result: FormResult): Promise<void> {
    if (!/[\p{L}\p{N}]/u.test(name)) {
      throw new InputError('bad-name', 'A template needs a name.', 'Give it one with a letter or a digit.')
    }
    const { source, fields, pages } = checkTemplate(result, 'The form')
    const blank = fields.map(({ read_by, fault, ...field }) => {
      return { ...field, value: typeof field.value === 'boolean' ? false : '', confidence: 100 }
    })
    const stored = { name: name.trim(), source, fields: blank, pages }
    const file = this.fileOf(name)
    if (existsSync(file)) await this.discard(file)
    await mkdir(this.folder, { recursive: true })
    await writeFileAtomic(file, `${storedJson('formResult', stored, 2)}\n`)
  }

  /** Moves it to the trash. */
  async remove(name: string): Promise<void> {
    await this.discard(await this.existing(name))
  }

  /** A file that was copied or renamed by hand goes by its own name. */
  private nameOf(file: string, stored?: string): string {
    return stored && this.fileOf(stored) === file ? stored : basename(file, '.json')
  }

  private fileOf(name: string): string {
    const asNamed = join(this.folder, `${name}.json`)
    return basename(name) === name && orUndefined(() => new Spellings().findSync(asNamed))
      ? asNamed
      : join(this.folder, `${fileNameFor(name)}.json`)
  }

  private async existing(name: string): Promise<string> {
    const file = this.fileOf(name)
    if (existsSync(file)) return file
    const known = (await this.list()).items.map((template) => template.name)
    const hint = known.length > 0 ? suggest(name, known) : 'Save a form as a template first, or name a result file.'
    throw new InputError('unknown-template', `There is no template named "${name}".`, hint)
  }

  private async discard(file: string): Promise<void> {
    await readTemplate(file).catch(rethrowNewer)
    await this.files.discard(file)
  }
}

async function readTemplate(file: string): Promise<Stored> {
  const text = await readUserText(file, MAX_MEGABYTES)
  let written: unknown
  try {
    written = JSON.parse(text)
  } catch (error) {
    throw new InputError('bad-template', `${file} is not JSON: ${messageOf(error)}`, HOW_TO_MAKE)
  }
  // Reading a folder of one form prints a list of one.
  return checkTemplate(Array.isArray(written) && written.length === 1 ? written[0] : written, file)
}

/** `subject` starts each message. */
function checkTemplate(given: unknown, subject: string): Stored {
  const refuse = (fault: string, hint = HOW_TO_MAKE) =>
    new InputError('bad-template', `${subject} cannot be a template. ${fault}`, hint)
  refuseNewer('formResult', given, subject)
  if (Array.isArray(given)) throw refuse(`It is a list of ${given.length} forms.`)
  const checked = checkValue(storedSchema, given)
  if (checked.issues) throw refuse(checked.issues[0]?.message ?? '')

  const { fields, pages, asked, template } = checked.value
  if (asked)
    throw refuse('Its fields were asked for, and have no fixed places.', 'Read the form without asking for fields.')
  if (template === undefined) delete checked.value.kind
  if (fields.length === 0) throw refuse('It has no fields.', 'Add some, or use another copy of the form.')
  if (pages.length === 0) throw refuse('It lacks "pages", by which other copies are aligned.')
  const names = new Set<string>()
  for (const field of fields) {
    if (names.has(field.name)) throw refuse(`Two fields are named "${field.name}".`, 'Rename one of them.')
    if (field.page > pages.length) throw refuse(`"${field.name}" is on page ${field.page} of ${pages.length}.`)
    names.add(field.name)
    // It belongs to this copy's value, and must not reach another's.
    delete field.normalized
    delete field.fault
    // Someone who changes a type in the file will not think of changing the value too.
    const isTick = field.expected_data_type === 'boolean'
    if (isTick !== (typeof field.value === 'boolean')) field.value = isTick ? false : ''
  }
  return checked.value
}
