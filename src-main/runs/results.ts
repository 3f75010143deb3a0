import { constants } from 'node:fs'
import { chmod, copyFile, lstat, mkdir, open, realpath } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { isCurrent, type ApplyReport } from '../contract/changes.ts'
import { BotyardError, InputError } from '../contract/errors.ts'
import type { Preview, ProducedFile, ProducedFiles, RunChange } from '../contract/run-history.ts'
import type { Documents } from '../documents/documents.ts'
import { previewDocument } from '../documents/review.ts'
import { ifExists } from '../platform/files.ts'
import type { History } from './history.ts'
import type { RunStore } from './run-store.ts'
import type { SavedWork } from './saved-work.ts'
import { readTouched } from './touched-files.ts'

const MAX_LISTED = 200

type FileName = Pick<ProducedFile, 'runId' | 'place' | 'path'>

/** The changes and files of a conversation: a run, and those that it follows. */
export class Results {
  constructor(
    private readonly store: RunStore,
    private readonly work: SavedWork,
    private readonly history: History,
    private readonly documents: () => Promise<Documents>,
  ) {}

  /** The latest run's come first. A carried change is listed once, under the run that took it over. */
  async changes(lastId: string): Promise<RunChange[]> {
    const lists = this.newestFirst(lastId).map(async (runId) => {
      const changes = (await this.work.changes(runId))?.list() ?? []
      return changes.filter(({ state }) => state !== 'carried').map((change) => ({ ...change, runId }))
    })
    return (await Promise.all(lists)).flat()
  }

  async reviewAll(lastId: string, action: 'apply' | 'discard' | 'undo'): Promise<ApplyReport> {
    const report: ApplyReport = { done: [], skipped: [] }
    for (const id of action === 'undo' ? this.newestFirst(lastId) : this.history.idsUpTo(lastId)) {
      const changes = await this.work.changes(id)
      const listed = changes?.list() ?? []
      if (!changes || !listed.some(({ state }) => state === (action === 'undo' ? 'applied' : 'pending'))) continue
      const carried = new Set(listed.filter(({ state }) => state === 'carried').map(({ path }) => path))
      const { done, skipped } = await changes[action]()
      report.done = report.done.concat(done)
      report.skipped = report.skipped.concat(skipped.filter(({ path }) => !carried.has(path)))
    }
    return report
  }

  /** Undoes and discards all of a conversation, to start over. False when it kept no record of its changes. */
  async takeBack(lastId: string): Promise<boolean> {
    const sets = await Promise.all(this.newestFirst(lastId).map((id) => this.work.changes(id)))
    const [first] = (await this.reviewAll(lastId, 'undo')).skipped
    if (first) {
      const message = `What run ${lastId} did to ${first.path} cannot be undone, so it is not done again. ${first.reason}`
      throw new BotyardError('not-taken-back', message, 'Check that file, and give the bot that task by itself.')
    }
    await this.reviewAll(lastId, 'discard')
    return sets.some(Boolean)
  }

  /** The latest version of each. */
  async files(lastId: string): Promise<ProducedFiles> {
    const lists = await Promise.all(this.newestFirst(lastId).map((id) => this.filesOf(id)))
    const latest = new Map<string, ProducedFile>()
    for (const file of lists.flatMap(({ files }) => files)) {
      const key = `${file.place}/${file.path}`
      if (!latest.has(key)) latest.set(key, file)
    }
    const incomplete = latest.size > MAX_LISTED || lists.some((list) => list.incomplete)
    return { files: [...latest.values()].slice(0, MAX_LISTED), incomplete }
  }

  async preview(name: FileName): Promise<Preview> {
    const file = await this.contentOf(await this.find(name))
    return (await previewDocument(this.documents, file, name.path)) ?? previewOf(file)
  }

  /** A file that is not applied is stored under its hash, so this gives a copy that has its name. */
  async pathToReveal(name: FileName): Promise<string> {
    const file = await this.find(name)
    if (file.applied) return this.inFolder(file)
    const content = await this.contentOf(file)
    if (file.place !== 'review') return content
    const copy = join(this.store.folderOf(file.runId), 'copies', file.path)
    await mkdir(dirname(copy), { recursive: true })
    await copyFile(content, copy)
    await chmod(copy, 0o600)
    return copy
  }

  private async filesOf(runId: string): Promise<ProducedFiles> {
    const touched = readTouched(this.store.folderOf(runId))
    const [outputs, changes = []] = await Promise.all([
      this.work.outputs(runId),
      this.work.changes(runId).then((changes) => changes?.list()),
    ])
    const written = changes
      .filter((change) => isCurrent(change) && change.kind === 'file' && change.change !== 'deleted')
      .map(({ path, size, state }) => ({ path, size, applied: state === 'applied' }))
    const at = (place: ProducedFile['place'], files: Omit<ProducedFile, 'runId' | 'place'>[]) =>
      files.map((file) => ({ ...file, runId, place }))
    const files = [...at('outputs', outputs), ...at('review', written), ...at('folder', touched.files)]
    return { files, incomplete: touched.incomplete }
  }

  private async find({ runId, place, path }: FileName): Promise<ProducedFile> {
    const file = (await this.filesOf(runId)).files.find((file) => file.place === place && file.path === path)
    if (file) return file
    throw new InputError('unknown-file', `This run produced no file "${path}".`, 'Choose one from its list.')
  }

  private async contentOf(file: ProducedFile): Promise<string> {
    if (file.place === 'outputs') return plainFile(await realpath(this.work.outputsFolder(file.runId)), file.path)
    const changes = file.place === 'review' && (await this.work.changes(file.runId))
    return changes ? changes.contentFile(file.path) : this.inFolder(file)
  }

  private inFolder({ runId, path }: ProducedFile): Promise<string> {
    return plainFile(this.history.summary(runId)?.folder ?? '', path)
  }

  private newestFirst(lastId: string): string[] {
    return this.history.idsUpTo(lastId).reverse()
  }
}

/** A later run may have put a link in the file's place, or in that of a folder above it. */
async function plainFile(folder: string, path: string): Promise<string> {
  const file = join(folder, path)
  if ((await ifExists(realpath(file))) === file && (await lstat(file)).isFile()) return file
  const hint = 'It was moved, deleted or replaced after the run.'
  throw new BotyardError('missing-file', `${path} is no longer there.`, hint)
}

export const MAX_TEXT_BYTES = 200_000
export const MAX_IMAGE_BYTES = 10_000_000

/** Told by content, so that no name can make markup pass for a picture. */
const IMAGE_SIGNATURES = Object.entries({
  png: /^\x89PNG\r\n/,
  jpeg: /^\xff\xd8\xff/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
})

export async function previewOf(file: string): Promise<Preview> {
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  try {
    const { size } = await handle.stat()
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(MAX_TEXT_BYTES), 0, MAX_TEXT_BYTES, 0)
    const start = buffer.subarray(0, bytesRead)
    const [type] = IMAGE_SIGNATURES.find(([, signature]) => signature.test(start.toString('latin1', 0, 12))) ?? []
    if (type && size > MAX_IMAGE_BYTES) return { kind: 'none', why: 'too-large' }
    if (type) return { kind: 'image', dataUrl: `data:image/${type};base64,${await handle.readFile('base64')}` }

    const cut = size > bytesRead
    const text = new TextDecoder().decode(start, { stream: cut })
    if (text.includes('\0') || text.startsWith('%PDF-')) return { kind: 'none', why: 'binary' }
    return { kind: 'text', text, cut }
  } finally {
    await handle.close()
  }
}
