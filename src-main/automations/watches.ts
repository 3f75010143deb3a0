import { stat } from 'node:fs/promises'
import { join, relative, resolve } from 'node:path'
import { watchSchema, type ShownWatch, type Watch } from '../contract/automations.ts'
import { InputError, toProblem } from '../contract/errors.ts'
import type { DocumentStore, Head } from '../forms/inbox/store.ts'
import type { ReadOptions } from '../forms/reader.ts'
import { NO_BOT } from './file-bots.ts'
import { migrateTable } from './old-tables.ts'
import { folderOf } from './places.ts'
import { Records, type Discard } from './records.ts'

export type TemplateChoice = Pick<ReadOptions, 'template' | 'fit'>

export interface WatchNeeds {
  home: string
  discard: Discard
  documents: () => Promise<DocumentStore>
  /** How to read by a saved template's name, or by `auto`. */
  chooseTemplate: (name: string) => Promise<TemplateChoice>
  /** What may be a document in a folder, and sentences about the rest. */
  search: (folder: string) => Promise<{ files: string[]; notices: string[] }>
}

/** The watched folders of a workspace. What they read is stored with every other document. */
export class Watches {
  readonly records: Records<Omit<Watch, 'id'>>
  private readonly migrations = new Map<string, Promise<void>>()

  constructor(private readonly needs: WatchNeeds) {
    this.records = new Records(folderOf(needs.home, 'folders'), 'watchedFolder', watchSchema, needs.discard)
  }

  /** The store, and what it holds of this folder, oldest first. */
  async documentsOf(watch: Watch): Promise<{ store: DocumentStore; heads: Head[] }> {
    const { home, discard } = this.needs
    const store = await this.needs.documents()
    const migration =
      this.migrations.get(watch.id) ?? migrateTable(join(folderOf(home, 'tables'), watch.id), watch, store, discard)
    this.migrations.set(watch.id, migration)
    await migration.catch((error: unknown) => {
      this.migrations.delete(watch.id)
      throw error
    })
    await store.refresh()
    const heads = [...store.heads.values()].filter((head) => head.watch === watch.id)
    const startOf = ({ summary }: Head) => summary.sourcePages?.[0] ?? 1
    return { store, heads: heads.sort((a, b) => a.summary.addedAt - b.summary.addedAt || startOf(a) - startOf(b)) }
  }

  /** Held while a scan of the folder is read. */
  lockOf({ id }: Watch): string {
    return join(folderOf(this.needs.home, 'locks'), id)
  }

  /** Resolves to the template, or rejects with why nothing can be read. */
  async ready({ folder, template }: Pick<Watch, 'folder' | 'template'>): Promise<TemplateChoice> {
    if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
      const hint = 'Check the path, or connect its drive.'
      throw new InputError('missing-folder', `There is no folder at ${folder}.`, hint)
    }
    return this.needs.chooseTemplate(template)
  }

  async add(given: string, template: string, bot?: Watch['bot']): Promise<Watch> {
    const folder = resolve(given)
    await this.ready({ folder, template })
    const watch = { createdAt: Date.now(), paused: false, folder, template, bot }
    return this.records.add(watch, (others) => {
      if (!others.some((other) => other.folder === folder && other.template === template)) return
      throw new InputError('watched-already', `${folder} is read with that template already.`, 'Choose another.')
    })
  }

  /** With another template, every scan is read afresh. Resolves to the id from then on. */
  async edit(id: string, folder: string, template: string, bot?: Watch['bot']): Promise<string> {
    if ((await this.records.get(id)).template === template) {
      await this.ready({ folder, template })
      await this.records.change(id, (watch) => ({ ...watch, folder, bot }))
      return id
    }
    const added = await this.add(folder, template, bot)
    await this.remove(id)
    return added.id
  }

  async pause(id: string, paused: boolean): Promise<void> {
    await this.records.change(id, (watch) => ({ ...watch, paused }))
  }

  /** What it has read stays. */
  async remove(id: string): Promise<void> {
    // A damaged record can still be removed.
    await this.records.get(id).then(
      (watch) => this.documentsOf(watch),
      () => {},
    )
    await this.records.remove(id)
  }

  /** Has the scans that failed read again. */
  async retry(id: string): Promise<void> {
    const { store } = await this.documentsOf(await this.records.get(id))
    await store.dropFailures(({ watch }) => watch === id)
  }

  async shown(watch: Watch): Promise<ShownWatch> {
    const counts = { read: 0, failed: 0 }
    try {
      const { heads } = await this.documentsOf(watch)
      counts.failed = heads.filter(hasFailed).length
      counts.read = heads.length - counts.failed
      await this.ready(watch)
      const latest = heads.filter(({ summary }) => summary.addedAt === heads.at(-1)?.summary.addedAt)
      const problem = latest.map(({ summary }) => summary.problem).find((one) => one?.code === NO_BOT)
      return { ...watch, ...counts, problem }
    } catch (error) {
      return { ...watch, ...counts, problem: toProblem(error) }
    }
  }

  search({ folder }: Pick<Watch, 'folder'>) {
    return this.needs.search(folder)
  }

  /** What the folder holds that is not tried. */
  async notices(id: string): Promise<string[]> {
    return (await this.search(await this.records.get(id))).notices
  }

  /** With `latest`, only so many of the newest results. */
  async contents(id: string, latest = Infinity) {
    const watch = await this.records.get(id)
    const { store, heads } = await this.documentsOf(watch)
    const read = heads.filter((head) => !hasFailed(head)).slice(-latest)
    const failures = heads
      .filter(hasFailed)
      .flatMap(({ summary: { path, problem } }) => (problem ? { file: relative(watch.folder, path), problem } : []))
    return {
      results: await store.resultsOf(read.map(({ summary }) => summary.id)),
      failures,
      leftOut: failures.map(({ file, problem }) => ({ source: file, reason: problem.message })),
    }
  }
}

const hasFailed = ({ summary }: Head) => summary.status === 'failed'
