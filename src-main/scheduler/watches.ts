import { existsSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { watchSchema, type ShownWatch, type Watch } from '../contract/automations.ts'
import { InputError, toProblem } from '../contract/errors.ts'
import type { FormResult } from '../contract/forms.ts'
import { placeOf } from '../platform/automation-places.ts'
import { Records, type Discard } from './records.ts'
import { Table } from './table.ts'

export interface WatchNeeds {
  home: string
  discard: Discard
  loadTemplate: (name: string) => Promise<FormResult>
  /** What may be a document in a folder, and sentences about the rest. */
  search: (folder: string) => Promise<{ files: string[]; notices: string[] }>
}

/** The watched folders of a workspace. Their tables are apart from the Forms screen's, which one process owns. */
export class Watches {
  readonly records: Records<Omit<Watch, 'id'>>
  private readonly tables = new Map<string, Table>()

  constructor(private readonly needs: WatchNeeds) {
    this.records = new Records(placeOf(needs.home, 'folders'), 'watchedFolder', watchSchema, needs.discard)
  }

  tableOf({ id }: Pick<Watch, 'id'>): Table {
    const table = this.tables.get(id) ?? new Table(join(placeOf(this.needs.home, 'tables'), id))
    this.tables.set(id, table)
    return table
  }

  /** Resolves to the template, or rejects with why nothing can be read. */
  async ready({ folder, template }: Pick<Watch, 'folder' | 'template'>): Promise<FormResult> {
    if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
      throw new InputError(
        'missing-folder',
        `There is no folder at ${folder}.`,
        'Check the path, or connect its drive.',
      )
    }
    return this.needs.loadTemplate(template)
  }

  async add(given: string, template: string): Promise<Watch> {
    const folder = resolve(given)
    await this.ready({ folder, template })
    const watch = { createdAt: Date.now(), paused: false, folder, template }
    return this.records.add(watch, (others) => {
      if (!others.some((other) => other.folder === folder && other.template === template)) return
      throw new InputError('watched-already', `${folder} is read with that template already.`, 'Choose another.')
    })
  }

  /** A table has one template's columns, so another template starts a new one. Resolves to the id from then on. */
  async edit(id: string, folder: string, template: string): Promise<string> {
    if ((await this.records.get(id)).template === template) {
      await this.ready({ folder, template })
      await this.records.change(id, (watch) => ({ ...watch, folder }))
      return id
    }
    const added = await this.add(folder, template)
    await this.remove(id)
    return added.id
  }

  async pause(id: string, paused: boolean): Promise<void> {
    await this.records.change(id, (watch) => ({ ...watch, paused }))
  }

  /** Its table goes to the trash too. The scans stay. */
  async remove(id: string): Promise<void> {
    await this.records.remove(id)
    const { folder } = this.tableOf({ id })
    this.tables.delete(id)
    if (existsSync(folder)) await this.needs.discard(folder)
  }

  async shown(watch: Watch): Promise<ShownWatch> {
    const rows = await this.tableOf(watch).rows()
    const read = rows.filter(({ result }) => result).length
    return {
      ...watch,
      read,
      failed: rows.length - read,
      problem: await this.ready(watch).then(() => undefined, toProblem),
    }
  }

  search({ folder }: Pick<Watch, 'folder'>) {
    return this.needs.search(folder)
  }

  /** What the folder holds that is not tried. */
  async notices(id: string): Promise<string[]> {
    return (await this.search(await this.records.get(id))).notices
  }

  async contents(id: string) {
    const rows = await this.tableOf(await this.records.get(id)).rows()
    return {
      results: rows.flatMap(({ result }) => result ?? []),
      failures: rows.flatMap(({ file, problem }) => (problem ? [{ file, problem }] : [])),
    }
  }
}
