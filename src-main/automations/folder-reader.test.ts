import { appendFileSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import { InputError } from '../contract/errors.ts'
import { findInputs } from '../forms/find-inputs.ts'
import { DocumentStore } from '../forms/inbox/store.ts'
import { UserFiles } from '../workspace/user-files.ts'
import { EMPTY_SETTLE_MS, FolderReader, SETTLE_MS } from './folder-reader.ts'
import { Watches } from './watches.ts'

const form = { version: 1, source: 'form', fields: [], pages: [] }

async function watched(files: Record<string, string>) {
  const [home, folder] = [scratchFolder(), scratchFolder(files)]
  const discard = (path) => new UserFiles(join(home, 'trash')).discard(path)
  const openStore = () => DocumentStore.open(join(home, 'forms'), discard)
  function newWatches() {
    const store = openStore()
    const search = (folder) => findInputs([folder])
    return new Watches({
      home,
      discard,
      documents: () => store,
      chooseTemplate: async () => ({ template: form }),
      search,
    })
  }
  const { id } = await newWatches().add(folder, 'Order')
  const [read, problems, notices]: string[][] = [[], [], []]
  let now = 0
  const open = (startBot = async () => ({})) =>
    new FolderReader({
      watches: newWatches(),
      elapsed: () => now,
      async read(file) {
        read.push(readFileSync(file, 'utf8'))
        if (/^$|bad$/.test(read.at(-1))) throw new InputError('damaged', 'It is damaged.')
        return read.at(-1) === 'two' ? [1, 2].map((page) => ({ ...form, source_pages: [page, page] })) : [form]
      },
      startBot,
      onFile() {},
      onNotice: (notice) => void notices.push(notice),
      onProblem: ({ code }) => void problems.push(code),
    })
  async function look(readers: FolderReader[], times = 3) {
    for (let count = 0; count < times; count++, now += SETTLE_MS)
      await Promise.all(readers.map((reader) => reader.scan(new AbortController().signal)))
  }
  async function table() {
    const { results, failures } = await newWatches().contents(id)
    return { rows: results.map(({ source }) => source).sort(), failed: failures.map(({ file }) => file) }
  }
  const shown = async () => newWatches().shown(await newWatches().records.get(id))
  return { shown, folder, read, problems, notices, open, look, table, openStore }
}

test('a file is read only once it has stopped growing', async () => {
  const { folder, read, open, look } = await watched({ 'a.pdf': '1', 'empty.pdf': '', 'a.pdf.part': 'x' })
  const reader = open()
  for (const piece of '234') {
    await look([reader], 1)
    appendFileSync(join(folder, 'a.pdf'), piece)
  }
  await look([reader])
  expect(read).toEqual(['1234'])
})

test('each scan is read once, by two readers, after a restart and under a new name', async () => {
  const { folder, read, open, look, table } = await watched({ 'a.pdf': 'a', 'b.png': 'b' })
  const [first, second] = [open(), open()]
  await look([first, second])
  await look([first], 1)
  renameSync(join(folder, 'a.pdf'), join(folder, 'done.pdf'))
  writeFiles(folder, { 'b.png': 'another b', 'c.pdf': 'c' })
  await look([open()])
  expect(read.sort()).toEqual(['a', 'another b', 'b', 'c'])
  expect((await table()).rows).toEqual(['a.pdf', 'b.png', 'b.png', 'c.pdf'])
})

test('each document of a scan is stored, and one that the user removes is not read again', async () => {
  const { read, open, look, table, openStore } = await watched({ 'a.pdf': 'two' })
  await look([open()])
  expect((await table()).rows).toEqual(['a.pdf', 'a.pdf'])
  const store = await openStore()
  await store.remove([...store.heads.keys()])
  await look([open()])
  expect([read, (await table()).rows]).toEqual([['two'], []])
})

test('a bad file fails alone and once, until it is mended; a missing folder fails no file', async () => {
  const { folder, read, problems, open, look, table } = await watched({ 'a.pdf': 'bad', 'b.pdf': 'b' })
  await look([open()])
  await look([open()])
  expect(await table()).toEqual({ rows: ['b.pdf'], failed: ['a.pdf'] })
  expect(read).toEqual(['bad', 'b'])
  appendFileSync(join(folder, 'a.pdf'), ' no more')
  await look([open()])
  rmSync(folder, { recursive: true })
  await look([open()], 1)
  expect(await table()).toEqual({ rows: ['a.pdf', 'b.pdf'], failed: [] })
  expect(problems).toEqual(['missing-folder'])
})

test.skipIf(lacksUnixFiles)(
  'whatever is not read is listed: as a failure when it may be a document, and otherwise in one notice',
  async () => {
    const files = { 'a.docx': 'bad', 'empty.pdf': '', 'empty.png': '', 'notes.txt': 'Notes', scan: '%PDF-1.7' }
    const { folder, notices, open, look, table } = await watched(files)
    symlinkSync(join(folder, 'gone'), join(folder, 'link.pdf'))
    await look([open()], 2 + EMPTY_SETTLE_MS / SETTLE_MS)
    const { rows, failed } = await table()
    expect([rows, failed.sort()]).toEqual([['scan'], ['a.docx', 'empty.pdf', 'empty.png', 'link.pdf']])
    expect(notices).toEqual([expect.stringContaining('notes.txt')])
  },
)

test('a file counts as read only once its bot has begun, and every process learns why one did not', async () => {
  const { read, open, look, table, shown } = await watched({ 'a.pdf': 'two' })
  await look([open(() => Promise.reject(new Error('Closing')))], 2)
  expect([read, (await table()).rows]).toEqual([['two'], []])
  const problem = { code: 'bot-not-started', message: 'No bot was started for a.pdf.' }
  await look([open(async () => ({ problem }))])
  expect(await shown()).toMatchObject({ read: 2, failed: 0, problem })
})
