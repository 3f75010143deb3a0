// Names that differ only by case or Unicode form. `npm run test:platforms` runs this on disks that take them for one.
import { chmodSync, readdirSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { traitsOf } from '../../e2e/support/disk.ts'
import { specWith } from '../../e2e/support/environments.ts'
import { absent, directory, file, recordRun, runBegins, streamOf } from '../../e2e/support/review.ts'
import { contentOf, scratchFolder } from '../../e2e/support/scratch.ts'
import { BuiltinEnvironment } from '../environments/builtin/builtin-environment.ts'
import { ChangeSet } from './change-set.ts'
import { saveOutputs } from './outputs.ts'
import { recordChanges } from './record.ts'

const disks = [tmpdir(), process.env.BOTYARD_TEST_OTHER_DISK].filter(Boolean)
const [COMPOSED, DECOMPOSED] = ['caf\u00e9.txt', 'cafe\u0301.txt']
const given = {
  'readme.md': 'one\n',
  'other.md': 'two\n',
  'Docs/a.txt': 'a\n',
  'Docs/in/b.txt': 'b\n',
  [DECOMPOSED]: 'tea\n',
}

function changed(difference) {
  return Object.fromEntries(Object.entries({ ...given, ...difference }).filter(([, text]) => text !== undefined))
}
const noDocs = { 'Docs/a.txt': undefined, 'Docs/in/b.txt': undefined }

describe.each(disks.flatMap((one) => disks.map((other) => [one, other])))(
  'with the folder in %s and the workspace in %s',
  (foldersDisk, workspacesDisk) => {
    async function run(command: string, access = 'review', prepare?) {
      const folder = scratchFolder(given, 'project', foldersDisk)
      prepare?.(folder)
      const stateFolder = scratchFolder({}, 'workspace', workspacesDisk)
      const since = await runBegins()
      const sandbox = new BuiltinEnvironment(specWith({ folder, access }))
      onTestFinished(() => sandbox.stop())
      const { signal } = new AbortController()
      await sandbox.start({ variables: {}, copies: [], stateFolder, progress: {}, signal })
      let output = ''
      await sandbox.execute(command, { timeoutSeconds: 60, signal, onOutput: (text) => (output += text) })
      const remains = await sandbox.halt()
      const store = join(stateFolder, 'changes')
      await recordChanges(store, { ...remains, folder, since, entries: remains.folder() })
      return { folder, output, changes: await ChangeSet.open(store) }
    }

    const cases = [
      ['mv readme.md README.md', { 'readme.md': undefined, 'README.md': 'one\n' }],
      ['echo more >> readme.md; mv readme.md README.md', { 'readme.md': undefined, 'README.md': 'one\nmore\n' }],
      ['rm readme.md; echo new > README.md', { 'readme.md': undefined, 'README.md': 'new\n' }],
      [
        'mv readme.md old.md; echo one > README.md',
        { 'readme.md': undefined, 'old.md': 'one\n', 'README.md': 'one\n' },
      ],
      ['rm readme.md; mkdir README.md; echo x > README.md/x', { 'readme.md': undefined, 'README.md/x': 'x\n' }],
      [
        'mv readme.md t; mv other.md README.md; mv t OTHER.md',
        { 'readme.md': undefined, 'other.md': undefined, 'README.md': 'two\n', 'OTHER.md': 'one\n' },
      ],
      ['mv Docs docs', { ...noDocs, 'docs/a.txt': 'a\n', 'docs/in/b.txt': 'b\n' }],
      ['mv Docs DOCS; rm DOCS/a.txt; echo c >> DOCS/in/b.txt', { ...noDocs, 'DOCS/in/b.txt': 'b\nc\n' }],
      ['rm -f README.MD; rm -rf docs; echo x > other.md', { 'other.md': 'x\n' }],
    ]

    test.each(cases)('"%s" is applied and undone whole', async (command, difference) => {
      const { folder, output, changes } = await run(command)
      const names = readdirSync(folder).sort()
      expect(output).toBe('')
      expect(contentOf(folder)).toEqual(given)
      expect((await changes.apply()).skipped).toEqual([])
      expect(contentOf(folder)).toEqual(changed(difference))
      expect((await changes.undo()).skipped).toEqual([])
      expect(contentOf(folder)).toEqual(given)
      expect(readdirSync(folder).sort()).toEqual(names)
    })

    test.each(cases)('"%s" does the same directly', async (command, difference) => {
      const { folder, output } = await run(command, 'read-write')
      expect([output, contentOf(folder)]).toEqual(['', changed(difference)])
    })

    test.each(['review', 'read-write'])('under %s, no name is written over its twin', async (access) => {
      for (const command of ['echo new > README.md', 'cp other.md README.md', 'mkdir README.md']) {
        const { folder, output, changes } = await run(`echo x >> readme.md; ${command}`, access)
        await changes.apply()
        expect(contentOf(folder)).toMatchObject({ 'readme.md': 'one\nx\n', 'other.md': 'two\n' })
        if (traitsOf(foldersDisk).ignoresCase) expect(output).toContain('this disk takes the name for that of')
      }
    })

    test('a change of Unicode form loses nothing', async () => {
      const { folder, changes } = await run(`mv ${DECOMPOSED} ${COMPOSED}`)
      await changes.apply()
      const found = Object.entries(contentOf(folder)).filter(([name]) => name.normalize() === COMPOSED)
      expect(found.map(([, text]) => text)).toEqual(['tea\n'])
    })

    test.runIf(traitsOf(foldersDisk).hasModes)('files keep their modes when they are edited or moved', async () => {
      const prepare = (folder) => ['readme.md', 'other.md'].forEach((name) => chmodSync(join(folder, name), 0o600))
      const { folder, changes } = await run('echo x >> readme.md; mv other.md Docs/; touch new', 'review', prepare)
      await changes.apply()
      const modes = ['readme.md', 'Docs/other.md', 'new', 'Docs'].map(
        (path) => statSync(join(folder, path)).mode & 0o777,
      )
      expect(modes).toEqual([0o600, 0o600, 0o644, 0o755])
    })
  },
)

describe.each(disks)('from a sandbox that tells case apart, into %s', (disk) => {
  test('twins are both applied, or the later one waits and says why', async () => {
    const folder = scratchFolder(given, 'project', disk)
    const entries = [file('a', '1'), file('A', '2'), file('README.md', 'one\n'), directory('docs'), file('docs/a.txt')]
    const { changes } = await recordRun(folder, [...entries, absent('other.md')], { since: await runBegins() })
    const { skipped } = await changes.apply()
    const both = { a: '1', 'README.md': 'one\n', 'docs/a.txt': '' }
    const { ignoresCase } = traitsOf(disk)
    expect(contentOf(folder)).toEqual(changed({ A: '2', 'other.md': undefined, ...(!ignoresCase && both) }))
    expect(skipped.map(({ path }) => path)).toEqual(ignoresCase ? Object.keys(both).sort() : [])
    for (const { reason } of skipped) expect(reason).toContain('takes its name for that of')
    await changes.undo()
    expect(contentOf(folder)).toEqual(given)
  })

  test('both are kept as outputs', async () => {
    const outputs = scratchFolder({}, 'outputs', disk)
    await saveOutputs(outputs, streamOf([file('a.txt', '1'), file('A.txt', '2')]))
    expect(Object.values(contentOf(outputs)).sort()).toEqual(['1', '2'])
  })
})
