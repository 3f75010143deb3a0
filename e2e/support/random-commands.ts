import { execFileSync, spawnSync } from 'node:child_process'
import { lstatSync, lutimesSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { ChangeSet } from '../../src-main/changes/change-set.ts'
import { recordChanges } from '../../src-main/changes/record.ts'
import { FolderSnapshot } from '../../src-main/changes/snapshot.ts'
import { disk } from './disk.ts'
import { openBuiltin, started, type OpenEnvironment } from './environments.ts'
import { runBegins, treeOf } from './review.ts'
import { scratchFolder } from './scratch.ts'

const FILES = ['a', 'b', 'c', 'Read me', 'd/a', 'd/e', 'd/sub/f', 'g/a', 'g/h']
const file = fc.constantFrom(...FILES)
const folder = fc.constantFrom('d', 'g', 'd/sub', 'new')
const place = fc.oneof({ weight: 3, arbitrary: file }, folder, fc.constantFrom('A', 'read me', 'D', 'x', 'link'))

const line = (parts: TemplateStringsArray, ...names: fc.Arbitrary<string>[]) =>
  fc.tuple(...names).map((drawn) => String.raw(parts, ...drawn.map((name) => `'${name}'`)))

const command = fc.oneof(
  line`rm ${file} ${file} ${file}`,
  line`rm -r ${folder}`,
  { weight: 4, arbitrary: line`mv ${place} ${place}` },
  line`mv -n ${file} ${file}`,
  line`mv ${file} ${file} ${folder}/`,
  line`mv ${file} ${folder}/`,
  fc.tuple(place, place).map(([one, other]) => `mv '${one}' swap; mv '${other}' '${one}'; mv swap '${other}'`),
  file.map((path) => `mv '${path}' '${path.replace(/.$/, (last) => last.toUpperCase())}'`),
  file.map((path) => `mv '${path}' swap; mkdir '${path}'; mv swap '${path}/inside'`),
  line`mkdir ${folder}`,
  line`cp ${file} ${place}`,
  line`ln -s a ${fc.constantFrom('x', 'd/x', 'g/x')}`,
  line`ln ${file} ${fc.constantFrom('hard', 'd/hard')} && rm ${file}`,
  // A new file, since writing through a hard link differs between the sandboxes by design.
  fc.constantFrom('a', 'b', 'd/a').map((path) => `test -f ${path} && rm ${path} && echo 'new ${path}' > ${path}`),
)

export const scripts = fc.array(command, { minLength: 2, maxLength: 7 }).map((lines) => lines.join('\n'))

/** Each file has a content and a date in 2019 of its own, and so has each folder. */
export function oldFolder() {
  const folder = scratchFolder(Object.fromEntries(FILES.map((path) => [path, `was ${path}\n`])))
  if (disk.hasLinks) symlinkSync('c', join(folder, 'link'))
  for (const [index, { path }] of treeOf(folder).entries()) {
    const date = new Date(2019, 0, 1 + index)
    lutimesSync(join(folder, path), date, date)
  }
  return folder
}

export const withDates = (folder: string) =>
  treeOf(folder).map((node) => ({ ...node, date: lstatSync(join(folder, node.path)).mtimeMs }))

export const contentsOf = (tree) => new Set(tree.flatMap(({ bytes }) => bytes ?? []))

/** Runs a script in a sandbox under review, and with this computer's own bash on a copy. */
export async function reviewed(open: OpenEnvironment, drawn: string) {
  // The built-in sandbox makes no hard links.
  const possible = disk.hasLinks ? drawn : drawn.replace(/^ln -s.*/gm, 'true')
  const script = open === openBuiltin ? possible.replace(/^ln (?!-s)/gm, 'cp -p ') : possible
  const [folder, copy] = [oldFolder(), scratchFolder({}, 'project', process.env.BOTYARD_TEST_OTHER_DISK)]
  execFileSync('cp', ['-a', `${folder}/.`, copy])
  spawnSync('bash', ['-c', script], { cwd: copy })
  const original = withDates(folder)

  const since = await runBegins()
  const snapshot = new FolderSnapshot(folder, since)
  const { environment, run } = await started(open, { folder, access: 'review' })
  const { output } = await run(script)
  // twins.test.ts has what becomes of two names that the disk takes for one.
  const names = treeOf(copy).map(({ path }) => path.toLowerCase())
  fc.pre(!disk.ignoresCase || (!output.includes('this disk') && new Set(names).size === names.length))
  const remains = await environment.halt()
  const { wasGiven, hasNoModes } = remains
  const store = join(scratchFolder(), 'changes')
  const recording = { folder, since, snapshot, wasGiven, hasNoModes, entries: remains.folder() }
  const { skipped } = await recordChanges(store, recording)
  await environment.stop()
  const left = contentsOf(treeOf(copy))
  const kept = [...contentsOf(original)].filter((bytes) => left.has(bytes))
  return { folder, copy, original, kept, store, skipped, changes: await ChangeSet.open(store) }
}
