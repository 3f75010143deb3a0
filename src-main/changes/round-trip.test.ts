import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from '../../e2e/support/disk.ts'
import { absent, directory, entriesOf, lay, link, recordRun, treeOf } from '../../e2e/support/review.ts'
import { scratchFolder } from '../../e2e/support/scratch.ts'

const name = fc.constantFrom('a', '__proto__', ...(lacksUnixFiles ? ['a b,é', 'b'] : ['a b,c:é', 'new\nline']))
const leaf = fc.oneof(
  fc.record({
    kind: fc.constant('file'),
    bytes: fc.constantFrom('', 'one\n', 'two\r\n', '\0\xff\xfe'),
    mode: fc.constantFrom(0o644, 0o755, 0o400),
  }),
  ...(lacksUnixFiles
    ? []
    : [fc.record({ kind: fc.constant('symlink'), target: fc.constantFrom('a', '.', 'nowhere') })]),
)
const children = (depth) => fc.uniqueArray(fc.tuple(name, node(depth)), { selector: ([key]) => key, maxLength: 4 })
const node = (depth) =>
  depth === 0
    ? leaf
    : fc.oneof(
        leaf,
        fc.record({ kind: fc.constant('directory'), mode: fc.constantFrom(0o755, 0o700), below: children(depth - 1) }),
      )
const flatten = (nodes, prefix = '') =>
  nodes.flatMap(([key, { below, ...rest }]) => {
    const path = prefix + key
    if (rest.kind === 'directory') return [directory(path, rest.mode), ...flatten(below, `${path}/`)]
    return [rest.kind === 'symlink' ? link(path, rest.target) : { path, ...rest }]
  })
const tree = children(2).map((nodes) => flatten(nodes))

async function folderWith(nodes) {
  const folder = scratchFolder()
  await lay(folder, entriesOf(nodes))
  return folder
}

function entriesBetween(original, wanted) {
  const left = new Set(wanted.map(({ path }) => path))
  return [...entriesOf(wanted), ...original.filter(({ path }) => !left.has(path)).map(({ path }) => absent(path))]
}

test("applying gives the bot's tree and undoing the original, also after a part was applied first", async () => {
  const property = fc.asyncProperty(tree, tree, fc.nat(), async (before, after, pick) => {
    const folder = await folderWith(before)
    const [original, wanted] = [treeOf(folder), treeOf(await folderWith(after))]
    const { changes, skipped } = await recordRun(folder, entriesBetween(original, wanted))
    expect(skipped).toEqual([])
    const listed = await changes.list()
    if (listed.length > 0) await changes.apply([listed[pick % listed.length].path])

    expect((await changes.apply()).skipped).toEqual([])
    expect(treeOf(folder)).toEqual(wanted)
    expect(await changes.undo()).toEqual({ done: listed.map(({ path }) => path), skipped: [] })
    expect(treeOf(folder)).toEqual(original)
  })
  await fc.assert(property, { seed: 7, numRuns: 60 })
})

test("a follow-up starts from the first bot's tree, and applying it alone gives the second's", async () => {
  const property = fc.asyncProperty(tree, tree, tree, async (before, first, second) => {
    const folder = await folderWith(before)
    const original = treeOf(folder)
    const { changes: follows } = await recordRun(folder, entriesBetween(original, first))
    const sandbox = await folderWith(before)
    await lay(sandbox, follows.pendingEntries())
    expect(treeOf(sandbox)).toEqual(treeOf(await folderWith(first)))

    const { changes } = await recordRun(folder, entriesBetween(original, second), { follows })
    expect((await changes.apply()).skipped).toEqual([])
    expect(treeOf(folder)).toEqual(treeOf(await folderWith(second)))
    await changes.undo()
    expect(treeOf(folder)).toEqual(original)
  })
  await fc.assert(property, { seed: 7, numRuns: 30 })
})
