import { execFileSync } from 'node:child_process'
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { lacksShell, lacksUnixFiles } from '../../e2e/support/disk.ts'
import { absent, botLeaves, directory, file, link, pathsIn, recordRun } from '../../e2e/support/review.ts'
import { runBegins, streamOf, summaryOf, textOf, treeOf } from '../../e2e/support/review.ts'
import { scratchFolder, writeFiles } from '../../e2e/support/scratch.ts'
import { ChangeSet } from './change-set.ts'
import { linkMayLeave, pathProblem } from './paths.ts'
import { recordChanges } from './record.ts'
import { untilEditsLookLate } from './snapshot.ts'

const pathsOf = (items) => items.map(({ path }) => path)

test.skipIf(lacksUnixFiles)('lists files and links, and a folder only when it is itself the change', async () => {
  const folder = scratchFolder({ same: 'same', edit: 'old', run: 'x', 'd/a': 'a', 'private/b': 'b' })
  mkdirSync(join(folder, 'hollow'))
  const original = treeOf(folder)
  const script = 'echo new > edit; chmod +x run; mv d e; rmdir hollow; mkdir empty; chmod 700 private; ln -s same alias'
  const { changes, count } = await recordRun(folder, (await botLeaves(folder, script)).entries)
  expect(await summaryOf(changes)).toEqual([
    'pending added alias',
    'pending deleted d/a',
    'pending added e/a',
    'pending modified edit',
    'pending added empty',
    'pending deleted hollow',
    'pending modified private',
    'pending modified run',
  ])
  expect(count).toBe(7)
  expect(treeOf(folder)).toEqual(original)
})

test('a run that changed nothing gives an empty set and keeps no content', async () => {
  const { changes, store } = await recordRun(scratchFolder({ a: 'a' }), [file('a', 'a'), absent('never-there')])
  expect(await changes.list()).toEqual([])
  expect(readdirSync(join(store, 'content'))).toEqual([])
})

test('a hard link becomes a file of its own, also when its target is untouched', async () => {
  const folder = scratchFolder({ a: 'a' })
  const hardlink = (path, target) => ({ path, kind: 'hardlink', mode: 0o644, target })
  const { changes, skipped } = await recordRun(folder, [file('a', 'a'), hardlink('b', 'a'), hardlink('c', '../a')])
  expect(pathsOf(skipped)).toEqual(['c'])
  expect((await changes.apply()).done).toEqual(['b'])
  expect(textOf(folder, 'b')).toBe('a')
})

test('a folder that is reported gone and then made again holds only what came after', async () => {
  const folder = scratchFolder({ 'd/old': 'x', 'd/again': 'x' })
  const { changes } = await recordRun(folder, [file('d/early'), absent('d'), directory('d'), file('d/again', 'x')])
  expect(await summaryOf(changes)).toEqual(['pending deleted d/old'])
})

describe('entries that cannot be trusted', () => {
  test('paths that do not lie inside the folder are refused', async () => {
    const bad = ['', '.', '..', '../x', '/x', 'a/../../x', 'a//b', 'a/', 'nul\0', 'n'.repeat(300), 'lost\uFFFD']
    const entries = [...bad.map((path) => file(path, 'x')), absent('../project'), file('good')]
    const { changes, skipped } = await recordRun(scratchFolder(), entries)
    expect(pathsOf(skipped)).toEqual([...bad, '../project'].sort())
    expect(await summaryOf(changes)).toEqual(['pending added good'])
  })

  test.each(['..\\x', 'C:x', 'a:stream', 'NUL', 'sub/com1.txt', 'trailing.', '.. '])('Windows refuses %s', (path) => {
    expect(pathProblem(path, 'win32')).toBeDefined()
    expect(pathProblem(path, 'linux')).toBeUndefined()
  })

  test.skipIf(lacksUnixFiles)("nothing is read or recorded through a link, the user's or the bot's", async () => {
    const outside = scratchFolder({ secret: 'secret' })
    const folder = scratchFolder()
    symlinkSync(outside, join(folder, 'users'))
    const entries = [
      file('users/secret', 'x'),
      absent('users/secret2'),
      link('bots', outside),
      file('bots/secret', 'x'),
    ]
    const { changes, skipped, store } = await recordRun(folder, entries)
    expect(pathsOf(skipped)).toEqual(['bots/secret', 'users/secret'])
    expect(await summaryOf(changes)).toEqual(['pending added bots'])
    expect(readdirSync(join(store, 'content'))).toEqual([])
  })

  test.skipIf(lacksUnixFiles)('a pipe in the folder is reported, and never opened', async () => {
    const folder = scratchFolder({ 'd/a': 'a' })
    execFileSync('mkfifo', [join(folder, 'd/pipe')])
    const { skipped, changes } = await recordRun(folder, [absent('d')])
    expect(pathsOf(skipped)).toEqual(['d/pipe'])
    await changes.apply()
    expect(readdirSync(join(folder, 'd'))).toEqual(['pipe'])
  })

  test.each([
    ['a', 'b/c', false],
    ['a/b', '../c', false],
    ['a', '../c', true],
    ['a', '/c', true],
    ['a', 'may-be-a-link/../c', true],
  ])('a link at %s to %s may leave the folder: %s', (path, target, leaves) => {
    expect(linkMayLeave(path, target)).toBe(leaves)
  })
})

test('what the user changed during the run is left alone', async () => {
  const folder = scratchFolder({ both: 'old', 'gone/old': 'old', 'private/a': 'a' })
  const since = await runBegins()
  await untilEditsLookLate(folder, since)
  writeFiles(folder, { both: 'mine', 'gone/mine': 'mine' })
  chmodSync(join(folder, 'private'), 0o700)
  const { changes } = await recordRun(folder, [file('both', 'bot'), absent('gone'), directory('private')], { since })

  const conflicts = ['both', 'gone/mine', ...(lacksUnixFiles ? [] : ['private'])]
  expect(pathsOf((await changes.list()).filter(({ conflict }) => conflict))).toEqual(conflicts)
  expect(await changes.apply()).toEqual({
    done: ['gone/old'],
    skipped: conflicts.map((path) => ({ path, reason: expect.stringContaining('during the run') })),
  })
  expect([textOf(folder, 'both'), textOf(folder, 'gone/mine')]).toEqual(['mine', 'mine'])
})

test("the bot's work is kept when the folder has gone", async () => {
  const folder = scratchFolder()
  rmSync(folder, { recursive: true })
  const { changes } = await recordRun(folder, [file('a', 'work')])
  expect(readFileSync(await changes.contentFile('a'), 'utf8')).toBe('work')
})

test('a recording that fails leaves nothing to open, and repeating one that succeeded changes nothing', async () => {
  const folder = scratchFolder()
  const store = join(scratchFolder(), 'changes')
  const record = (entries) => recordChanges(store, { folder, since: Date.now(), entries })
  async function* failing() {
    yield file('half', 'half')
    throw new Error('The engine went away')
  }
  await expect(record(failing())).rejects.toThrow('went away')
  expect(await ChangeSet.open(store)).toBeUndefined()

  await record(streamOf([file('a', 'a')]))
  expect(readdirSync(join(store, 'content'))).toHaveLength(1)
  await (await ChangeSet.open(store)).apply()
  expect(await record(streamOf([file('a', 'a')]))).toEqual({ count: 1, skipped: [] })
  expect(await summaryOf(await ChangeSet.open(store))).toEqual(['applied added a'])
})

test.each([
  ['{"version":99}', 'newer-format'],
  ['{"version":1,"cha', 'damaged-changes'],
])('the manifest %s is refused and left as it is', async (text, code) => {
  const store = scratchFolder({ 'changes.json': text })
  await expect(ChangeSet.open(store)).rejects.toMatchObject({ code })
  await expect(recordChanges(store, { folder: store, since: 0, entries: streamOf([]) })).rejects.toMatchObject({ code })
  expect(textOf(store, 'changes.json')).toBe(text)
})

describe.skipIf(lacksShell)('a follow-up', () => {
  async function firstRun() {
    const folder = scratchFolder({ a: 'old', b: 'old', 'gone/c': 'c', 'gone/d': 'd' })
    const { changes } = await recordRun(folder, [file('a', 'first'), file('b', 'first'), absent('gone')])
    return { folder, follows: changes }
  }

  test('takes over the pending changes and no others', async () => {
    const { folder, follows } = await firstRun()
    await follows.apply(['b'])
    await follows.discard(['gone/d'])
    const { entries } = await botLeaves(folder, 'printf " second" >> a', follows)
    const { changes } = await recordRun(folder, entries, { follows })

    expect(await summaryOf(changes)).toEqual(['pending modified a', 'pending deleted gone/c'])
    expect(await changes.compare('a')).toMatchObject({ before: { text: 'old' }, after: { text: 'first second' } })
    expect((await follows.list()).map(({ state }) => state)).toEqual(['carried', 'applied', 'carried', 'discarded'])
    expect((await follows.apply(['a'])).skipped[0].reason).toContain('follow-up')
  })

  test('still notices what the user did between the two runs', async () => {
    const { folder, follows } = await firstRun()
    writeFileSync(join(folder, 'a'), 'mine')
    writeFileSync(join(folder, 'gone/mine'), 'mine')
    const { changes } = await recordRun(folder, (await botLeaves(folder, ':', follows)).entries, { follows })
    expect(pathsOf((await changes.apply()).skipped)).toEqual(['a'])
    expect(pathsIn(folder)).toEqual(['a', 'b', 'gone', 'gone/mine'])
    expect(textOf(folder, 'a')).toBe('mine')
  })

  test('builds on earlier changes that were applied while it ran', async () => {
    const { folder, follows } = await firstRun()
    const { entries } = await botLeaves(folder, 'printf " second" >> a', follows)
    const since = await runBegins()
    await follows.apply()
    const { changes } = await recordRun(folder, entries, { follows, since })
    expect(await changes.apply()).toEqual({ done: ['a'], skipped: [] })
    await changes.undo()
    expect(textOf(folder, 'a')).toBe('first')
  })

  test('does not take over a change that was undone while it ran', async () => {
    const { folder, follows } = await firstRun()
    await follows.apply(['b'])
    const since = await runBegins()
    await follows.undo(['b'])
    await recordRun(folder, [file('a', 'first'), absent('gone')], { follows, since })
    expect(await summaryOf(follows)).toContain('pending modified b')
  })
})
