import { execFileSync } from 'node:child_process'
import {
  appendFileSync,
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import {
  absent,
  botLeaves,
  directory,
  file,
  link,
  pathsIn,
  recordRun,
  summaryOf,
  textOf,
  treeOf,
} from '../../e2e/support/review.ts'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import { InputError } from '../contract/errors.ts'
import { ChangeSet } from './change-set.ts'
import { MAX_TEXT_BYTES } from './unified-diff.ts'

const skip = (path, words) => ({ path, reason: expect.stringContaining(words) })

describe('choosing changes', () => {
  test('a file or a folder is applied and undone by itself, also after a restart', async () => {
    const folder = scratchFolder()
    const { changes, store } = await recordRun(folder, [file('d/e/a'), file('d/b'), file('dd')])
    expect((await changes.apply(['./d/'])).done).toEqual(['d/b', 'd/e/a'])
    expect((await (await ChangeSet.open(store)).undo([join(folder, 'd/e/a')])).done).toEqual(['d/e/a'])
    expect(pathsIn(folder)).toEqual(['d', 'd/b'])
    expect(await summaryOf(changes)).toEqual(['applied added d/b', 'pending added d/e/a', 'pending added dd'])
  })

  test.each(['b', '', '..', 'constructor'])('the unknown path "%s" stops the whole call', async (path) => {
    const folder = scratchFolder()
    const { changes } = await recordRun(folder, [file('a')])
    const error = await changes.apply(['a', path]).catch((error) => error)
    expect(error).toBeInstanceOf(InputError)
    expect(error.hint).toContain('runs changes')
    expect(pathsIn(folder)).toEqual([])
  })

  test('a discarded change is applied only by its own name, and an applied one is not discarded', async () => {
    const { changes } = await recordRun(scratchFolder(), [file('d/a'), file('d/b')])
    await changes.discard(['d/a'])
    expect((await changes.apply(['d'])).done).toEqual(['d/b'])
    expect(await changes.discard(['d/b'])).toEqual({ done: [], skipped: [skip('d/b', 'Undo it first')] })
    expect((await changes.apply(['d/a'])).done).toEqual(['d/a'])
  })
})

describe("the user's own work", () => {
  test('is left alone by apply', async () => {
    const folder = scratchFolder({ edited: 'old', deleted: 'old', removed: 'old', 'gone/a': 'a', 'swap/a': 'a' })
    const entries = [file('edited', 'bot'), absent('deleted'), file('removed', 'bot'), file('added', 'bot')]
    const { changes } = await recordRun(folder, [...entries, absent('gone'), file('swap')])
    const mine = { edited: 'own', deleted: 'own', added: 'own', 'gone/mine': 'own', 'swap/mine': 'own' }
    writeFiles(folder, mine)
    rmSync(join(folder, 'removed'))

    const conflicts = ['added', 'deleted', 'edited', 'removed'].map((path) => skip(path, 'after the run'))
    expect(await changes.apply()).toEqual({
      done: ['gone/a', 'swap/a'],
      skipped: [...conflicts, skip('swap', 'holds files')],
    })
    const files = treeOf(folder).filter(({ kind }) => kind === 'file')
    expect(Object.fromEntries(files.map(({ path, bytes }) => [path, bytes]))).toEqual(mine)
  })

  test('is left alone by undo', async () => {
    const folder = scratchFolder({ edited: 'old', deleted: 'old' })
    const { changes } = await recordRun(folder, [file('edited', 'bot'), absent('deleted'), file('new/a')])
    await changes.apply()
    writeFiles(folder, { edited: 'mine', deleted: 'mine', 'new/mine': 'mine' })
    expect(await changes.undo()).toEqual({
      done: ['new/a'],
      skipped: [skip('deleted', 'after it was applied'), skip('edited', 'after it was applied')],
    })
    expect(pathsIn(folder)).toEqual(['deleted', 'edited', 'new', 'new/mine'])
    expect(textOf(folder, 'edited')).toBe('mine')
  })
})

describe.skipIf(lacksUnixFiles)('links', () => {
  test("one that took a parent's place is not followed, by apply or by undo", async () => {
    const folder = scratchFolder({ 'd/edit': 'old', 'd/gone': 'old', 'd/undo': 'old' })
    const outside = join(scratchFolder(), 'd')
    const entries = [file('d/edit', 'bot'), absent('d/gone'), file('d/sub/new'), file('d/undo', 'bot')]
    const { changes } = await recordRun(folder, entries)
    await changes.apply(['d/undo'])
    renameSync(join(folder, 'd'), outside)
    symlinkSync(outside, join(folder, 'd'))
    const untouched = treeOf(outside)

    const skipped = ['d/edit', 'd/gone', 'd/sub/new'].map((path) => skip(path, 'd is a link'))
    expect(await changes.apply()).toEqual({ done: [], skipped })
    expect(await changes.undo()).toEqual({ done: [], skipped: [skip('d/undo', 'd is a link')] })
    expect(treeOf(outside)).toEqual(untouched)
  })

  test("the bot's link to the outside must be named, and undo does not write through it", async () => {
    const folder = scratchFolder({ 'd/a': 'a' })
    const outside = scratchFolder()
    const { changes } = await recordRun(folder, [link('d', outside)])
    expect((await changes.list())[0]).toMatchObject({ path: 'd', pointsOutside: true })
    expect((await changes.apply()).skipped).toEqual([skip('d', 'apply it by itself')])
    await changes.apply(['d'])
    expect(readlinkSync(join(folder, 'd'))).toBe(outside)
    expect((await changes.undo(['d/a'])).skipped).toEqual([skip('d/a', 'd is a link')])
    await changes.undo()
    expect([pathsIn(folder), pathsIn(outside)]).toEqual([['d', 'd/a'], []])
  })

  test('a link or a hard link is replaced, and not written through', async () => {
    const folder = scratchFolder()
    const outside = scratchFolder({ target: 'theirs' })
    symlinkSync(join(outside, 'target'), join(folder, 'soft'))
    linkSync(join(outside, 'target'), join(folder, 'hard'))
    const { changes } = await recordRun(folder, [file('soft', 'bot'), file('hard', 'bot')])
    expect((await changes.apply()).done).toEqual(['hard', 'soft'])
    expect(textOf(outside, 'target')).toBe('theirs')
  })
})

test.skipIf(lacksUnixFiles)("the bot's special bits are dropped, and undo restores the user's", async () => {
  const folder = scratchFolder({ mine: 'old' })
  chmodSync(join(folder, 'mine'), 0o4755)
  const { changes } = await recordRun(folder, [
    file('mine', 'x', 0o4755),
    file('new', '', 0o6755),
    directory('d', 0o3777),
  ])
  await changes.apply()
  expect(treeOf(folder).map(({ mode }) => mode)).toEqual([0o777, 0o755, 0o755])
  await changes.undo()
  expect(treeOf(folder).map(({ mode }) => mode)).toEqual([0o4755])
})

test.runIf(process.getuid?.() === 0 && !lacksUnixFiles)(
  "root keeps each owner, and gives what is new to the folder's",
  async () => {
    const folder = scratchFolder({ edited: 'old', deleted: 'old' })
    chownSync(folder, 1000, 1001)
    for (const path of ['edited', 'deleted']) chownSync(join(folder, path), 1234, 1235)
    const { changes } = await recordRun(folder, [file('edited'), absent('deleted'), file('new/a'), link('new/b', 'a')])
    const owners = () =>
      pathsIn(folder)
        .map((path) => lstatSync(join(folder, path)))
        .map(({ uid, gid }) => `${uid}:${gid}`)
    await changes.apply()
    expect(owners()).toEqual(['1234:1235', '1000:1001', '1000:1001', '1000:1001'])
    await changes.undo()
    expect(owners()).toEqual(['1234:1235', '1234:1235'])
  },
)

describe('damage', () => {
  test('a folder that has gone is a clear error, and its changes can still be discarded', async () => {
    const folder = scratchFolder()
    const { changes } = await recordRun(folder, [file('a')])
    rmSync(folder, { recursive: true })
    await expect(changes.apply()).rejects.toMatchObject({ code: 'missing-folder' })
    expect((await changes.discard()).done).toEqual(['a'])
  })

  test('a damaged copy is not applied', async () => {
    const folder = scratchFolder({ a: 'old' })
    const { changes } = await recordRun(folder, [file('a', 'new')])
    writeFileSync(await changes.contentFile('a'), 'ne')
    expect((await changes.apply()).skipped).toEqual([skip('a', 'damaged')])
    expect([pathsIn(folder), textOf(folder, 'a')]).toEqual([['a'], 'old'])
  })

  test('a journal line that was cut short does not swallow the next', async () => {
    const { changes, store } = await recordRun(scratchFolder(), [file('a')])
    appendFileSync(join(store, 'journal.jsonl'), '{"type":"sta')
    await changes.discard()
    expect(await summaryOf(changes)).toEqual(['discarded added a'])
  })
})

test('applying many files writes the manifest never, and a short line for each', async () => {
  const entries = Array.from({ length: 1000 }, (_, index) => file(`${index % 10}/${index}`, `${index}`))
  const { changes, store } = await recordRun(scratchFolder(), entries)
  const { ctimeMs } = statSync(join(store, 'changes.json'))
  expect((await changes.apply()).done).toHaveLength(1000)
  expect(statSync(join(store, 'changes.json')).ctimeMs).toBe(ctimeMs)
  expect(statSync(join(store, 'journal.jsonl')).size).toBeLessThan(1000 * 100)
})

test.skipIf(lacksUnixFiles)(
  'a seed has deletions first, and keeps a read-only folder writable until it is filled',
  async () => {
    const { changes } = await recordRun(scratchFolder({ z: 'z' }), [directory('d', 0o555), file('d/a'), absent('z')])
    const seed = []
    for await (const { content, ...entry } of changes.pendingEntries()) seed.push(entry)
    expect(seed).toEqual([
      absent('z'),
      directory('d', 0o755),
      { path: 'd/a', kind: 'file', mode: 0o644 },
      directory('d', 0o555),
    ])
  },
)

describe('comparing', () => {
  test.skipIf(lacksUnixFiles)('gives the text of each side as it was recorded, or why not', async () => {
    const folder = scratchFolder({ text: 'old', binary: 'text' })
    const large = file('large', Buffer.alloc(MAX_TEXT_BYTES + 1, 'a'))
    const entries = [file('text', 'né', 0o755), file('binary', Buffer.from([0xff])), large, link('link', 'text')]
    const { changes } = await recordRun(folder, entries)
    await changes.apply()
    expect(await changes.compare('text')).toEqual({
      path: 'text',
      before: { kind: 'file', mode: 0o644, size: 3, text: 'old' },
      after: { kind: 'file', mode: 0o755, size: 3, text: 'né' },
    })
    expect((await changes.compare('binary')).after.omitted).toBe('binary')
    expect(await changes.compare('large')).toMatchObject({ before: null, after: { omitted: 'too-large' } })
    expect((await changes.compare('link')).after).toEqual({ kind: 'symlink', target: 'text' })
    expect(await changes.diff(['binary'])).toContain('Binary files a/binary and b/binary differ')
  })

  test.skipIf(lacksUnixFiles)("the diff is a patch from which git makes the bot's tree", async () => {
    const long = Array.from({ length: 1500 }, (_, index) => `line ${index}`).join('\n')
    const folder = scratchFolder({ 'a b': '1\n2\n3\n', crlf: 'x\r\ny\r\n', gone: 'x', run: 'x', swap: 'x', long })
    const { tree, entries } = await botLeaves(
      folder,
      `printf 4 >> 'a b'; printf 'x\\r\\nz\\r\\n' > crlf; rm gone swap; chmod +x run; ln -s run swap
       seq 1500 > long; : > empty; echo é > 'new\n"é"'`,
    )
    const { changes } = await recordRun(folder, entries)
    execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: folder, input: await changes.diff() })
    expect(treeOf(folder)).toEqual(tree)
  })
})
