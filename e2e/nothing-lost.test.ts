import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs'
import { utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { cliWith, commands } from './support/cli.ts'
import { ensureBaseImage, skipDocker } from './support/docker.ts'
import { delegate, repliesTo } from './support/replies.ts'
import { contentOf, scratchFolder, writeFiles } from './support/scratch.ts'

const numbered = (count, extension) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${index}.${extension}`, `file ${index}`]))
const REFUSAL = { status: 400, error: 'The model gave up.' }

for (const kind of ['docker', 'builtin']) {
  describe.skipIf(kind === 'docker' && skipDocker)(`with default settings in ${kind}`, () => {
    if (kind === 'docker') beforeAll(ensureBaseImage)

    /** `meanwhile` is what the user does once the bot's command has run. */
    async function runOn(files, script, { access = undefined, meanwhile = undefined, config = '', bots = {} } = {}) {
      const folder = typeof files === 'string' ? files : scratchFolder(files)
      const model = (conversation) => {
        if (conversation.turn === 1) meanwhile?.(folder)
        return (typeof script === 'string' ? commands(script) : script)(conversation)
      }
      const cli = await cliWith(model, { sandbox: `kind = "${kind}"\n${config}`, files: bots })
      const bot = Object.keys(bots).length > 0 ? 'boss' : 'writing'
      const flags = ['--bot', bot, '--folder', folder, '--json', ...(access ? ['--access', access] : [])]
      const run = await cli.botyard('run', 'Go', ...flags)
      const runs = (action, ...more) => cli.botyard('runs', action, run.json().runId, ...more)
      return { ...cli, folder, run, runs, changes: async () => (await runs('changes', '--json')).json() }
    }

    test('what the Writing bot empties and deletes is listed, and one undo brings it back', async () => {
      const files = { 'a.csv': 'b\na\n', 'one.txt': '1', 'two.txt': '2' }
      const { folder, run, runs, changes } = await runOn(files, 'sort a.csv > a.csv; rm *.txt')
      expect(Object.keys(contentOf(folder))).toEqual(['a.csv'])
      expect(run.stderr).toContain('Changes applied: 3')
      expect((await changes()).map(({ change }) => change)).toEqual(['modified', 'deleted', 'deleted'])
      await runs('undo')
      expect(contentOf(folder)).toEqual(files)
    })

    test('its changes are applied when the model fails, too', async () => {
      const script = ({ turn }) => (turn === 0 ? { command: 'echo half > new' } : REFUSAL)
      const { folder, run } = await runOn({}, script)
      expect([run.status, contentOf(folder)]).toEqual([1, { new: 'half\n' }])
    })

    test('each of 300 deletions is recorded', async () => {
      const { changes } = await runOn(numbered(300, 'txt'), 'rm *.txt', { access: 'review' })
      expect(await changes()).toHaveLength(300)
    })

    test('a move is one change, and the file keeps its old name when the new one is taken or discarded', async () => {
      const { folder, runs, changes } = await runOn({ draft: 'text' }, 'mv draft final', { access: 'review' })
      expect(await changes()).toEqual([
        { path: 'draft', change: 'deleted', movedTo: 'final' },
        { path: 'final', change: 'added', movedFrom: 'draft' },
      ])
      expect((await runs('changes')).stdout).toBe('moved  pending  draft → final\n')
      writeFiles(folder, { final: 'mine' })
      expect(await runs('apply')).toMatchObject({ status: 1 })
      expect(contentOf(folder)).toEqual({ draft: 'text', final: 'mine' })
      rmSync(join(folder, 'final'))
      expect((await runs('discard', 'final')).stdout).toBe('Discarded 1 change.\n')
      await runs('apply')
      expect(contentOf(folder)).toEqual({ draft: 'text' })
    })

    test('an edited file that takes the name of another is one change', async () => {
      const files = { draft: 'Dear customer,\nThank you.\n', final: 'An old letter\n' }
      const { folder, runs } = await runOn(files, 'echo Anna >> draft; mv draft final', { access: 'review' })
      expect((await runs('changes')).stdout).toBe('moved  pending  draft → final  (and changed; replaces that file)\n')
      await runs('discard', 'final')
      await runs('apply')
      expect(contentOf(folder)).toEqual(files)
    })

    test('files are not deleted when the one that they were merged into has a conflict', async () => {
      const files = { a: 'one', b: 'two' }
      const meanwhile = (folder) => writeFiles(folder, { all: 'mine' })
      const { folder, run } = await runOn(files, 'cat a b > all; rm a b', { meanwhile })
      expect(contentOf(folder)).toEqual({ ...files, all: 'mine' })
      expect(run.stderr).toContain('It is not deleted, since all may take its place')
    })

    test('moved photos are renamed, keep their dates both ways, and are not stored', async () => {
      const folder = scratchFolder(numbered(3, 'jpg'))
      for (const name of readdirSync(folder)) utimesSync(join(folder, name), 1550000000.25, 1550000000.25)
      const { ino, mtimeMs } = statSync(join(folder, '1.jpg'))
      const { home, run, runs } = await runOn(folder, 'mkdir photos; mv *.jpg photos/')
      expect(statSync(join(folder, 'photos/1.jpg'))).toMatchObject({ ino, mtimeMs })
      expect(readdirSync(join(home, 'runs', run.json().runId, 'changes/content'))).toEqual([])
      await runs('undo')
      expect(statSync(join(folder, '1.jpg'))).toMatchObject({ ino, mtimeMs })
    })

    test('a date that the bot sets is a change, and a file that it only writes again is none', async () => {
      const folder = scratchFolder({ dated: 'a', same: 'b' })
      utimesSync(join(folder, 'same'), 1e9, 1e9)
      const { changes } = await runOn(folder, "touch -d '2019-06-15' dated; printf b > same")
      expect(await changes()).toEqual([{ path: 'dated', change: 'modified' }])
      expect(statSync(join(folder, 'dated')).mtime.getFullYear()).toBe(2019)
    })

    test.each(['mv', 'cp'])('%s to a missing folder, or of several files to one name, loses none', async (name) => {
      const files = { ...numbered(20, 'jpg'), 'a/invoice.pdf': 'a', 'b/invoice.pdf': 'b', 'c/invoice.pdf': 'c' }
      const script = `for f in *.jpg; do ${name} "$f" photos/; done; echo $?; mkdir all; ${name} */invoice.pdf all/; echo $?`
      const { folder, run } = await runOn(files, script)
      expect(run.json().result).toMatch(/'photos\/': Not a directory\n1\n.*will not overwrite just-created.*\n1\n$/s)
      const left = { ...files, 'all/invoice.pdf': 'a' }
      if (name === 'mv') delete left['a/invoice.pdf']
      expect(contentOf(folder)).toEqual(left)
    })

    describe('the file of the user is kept when, during the run, they', () => {
      const script = 'echo bot > top.txt; echo bot > sub/deep/notes.txt'
      const files = { 'top.txt': 'old', 'sub/deep/notes.txt': 'old' }
      const theirs = { 'top.txt': 'new', 'sub/deep/notes.txt': 'new' }

      test('swap the folder', async () => {
        const other = scratchFolder(theirs)
        const meanwhile = (folder) => (renameSync(folder, `${folder}-old`), renameSync(other, folder))
        const { folder, run } = await runOn(files, script, { meanwhile })
        expect(contentOf(folder)).toEqual(theirs)
        expect(run.stderr).toContain('top.txt was not applied')
      })

      test('move a folder in and add a file to it', async () => {
        const other = scratchFolder(theirs)
        const meanwhile = (folder) => {
          renameSync(join(folder, 'sub'), join(other, 'old'))
          renameSync(join(other, 'sub'), join(folder, 'sub'))
          writeFiles(folder, { 'sub/more': '' })
        }
        const { folder } = await runOn(files, script, { meanwhile })
        expect(contentOf(folder)).toEqual({ 'top.txt': 'bot\n', 'sub/deep/notes.txt': 'new', 'sub/more': '' })
      })

      test('delete it, while files that they only add beside the others are no conflict', async () => {
        const mine = { more: '', 'sub/more': '', 'sub/deep/more': '' }
        const meanwhile = (folder) => (rmSync(join(folder, 'top.txt')), writeFiles(folder, mine))
        const { folder } = await runOn(files, script, { meanwhile })
        expect(contentOf(folder)).toEqual({ ...mine, 'sub/deep/notes.txt': 'bot\n' })
      })
    })

    test('a bot that keeps writing is stopped at the limit, and what fits is kept', async () => {
      const fill = 'echo note > /outputs/zz; for i in $(seq 40); do head -c 1000000 /dev/zero >> /outputs/big; done'
      const options = { access: 'read-only', config: 'max_write_mb = 8' }
      for (const script of [fill, `${fill}; sleep 100`]) {
        const { run, runs } = await runOn({}, script, options)
        expect(run.json()).toMatchObject({ status: false, error: expect.stringContaining('limit of 8 MB') })
        expect((await runs('outputs')).stdout).toContain('zz')
        expect(run.stderr).toContain('big was not kept')
      }
    })

    test('so is one that fills its view of the folder', async () => {
      const script = 'for i in $(seq 20); do head -c 1000000 /dev/zero >> big; done; sleep 100'
      const { run } = await runOn({}, script, { access: 'read-only', config: 'max_write_mb = 8' })
      expect(run.json().error).toContain('limit of 8 MB')
    })

    test("Boss's changes are applied, and those of a specialist under review wait", async () => {
      const script = repliesTo({
        Go: [{ command: 'echo boss > boss.txt' }, delegate('Part', { bot: 'careful' }), { text: 'Done.' }],
        Part: [{ command: 'cat boss.txt > part.txt; rm old.txt' }, { text: 'Did it.' }],
      })
      const bots = { 'agents/careful.md': '---\naccess: review\n---\nBe careful.' }
      const { folder, runs } = await runOn({ 'old.txt': 'old' }, script, { bots })
      expect(contentOf(folder)).toEqual({ 'boss.txt': 'boss\n', 'old.txt': 'old' })
      await runs('apply')
      expect(contentOf(folder)).toEqual({ 'boss.txt': 'boss\n', 'part.txt': 'boss\n' })
    })

    test('an ignored dependency folder is left out, other ignored files are not, and .git is one item', async () => {
      const folder = scratchFolder({ '.gitignore': '.venv/\r\n*.csv\r\n', 'a.py': 'old' })
      execFileSync('git', ['init', '-q'], { cwd: folder })
      mkdirSync(join(folder, '.git/hooks'), { recursive: true })
      const script = `echo new > a.py; echo 1 > out.csv; mkdir -p .venv/lib; echo x > .venv/lib/x.py
        echo run > .git/hooks/pre-commit; echo '[user]' >> .git/config; echo x > .git/HEAD`
      const { runs } = await runOn(folder, script, { access: 'review' })
      const listed = await runs('changes')
      expect(listed.stdout.trim().split('\n')).toEqual([
        expect.stringContaining('a.py'),
        expect.stringContaining('.git/  (3 changes'),
        expect.stringContaining('2 changes that .gitignore ignores'),
      ])
      expect(listed.stderr).toMatch(/\.git\/config changes git's settings.*pre-commit is a new git hook/s)

      const head = readFileSync(join(folder, '.git/HEAD'))
      writeFileSync(join(folder, '.git/HEAD'), 'mine')
      expect((await runs('apply')).stderr).toMatch(/\.venv holds dependencies.*all of \.git is left alone/s)
      const has = (path) => existsSync(join(folder, path))
      expect(['out.csv', '.venv', '.git/hooks/pre-commit'].map(has)).toEqual([true, false, false])
      writeFileSync(join(folder, '.git/HEAD'), head)
      await runs('apply', '.venv', '.git/config')
      expect(['.venv/lib/x.py', '.git/hooks/pre-commit'].map(has)).toEqual([true, true])
    })

    describe('a batch', () => {
      async function batchOn(files, script, ...more) {
        const folder = scratchFolder(files)
        const cli = await cliWith(script, { sandbox: `kind = "${kind}"` })
        const flags = ['--bot', 'writing', '--folder', folder, '--json', ...more]
        return { ...cli, folder, result: (await cli.botyard('batch', '{item}', ...flags)).json() }
      }

      test.each([
        ['differ', { a: '1', b: '2', c: '3' }],
        ['are alike', { a: '1', b: '1', c: '1' }],
      ])('whose items %s and move to one name keeps two of them, as conflicts', async (_, files) => {
        const script = (conversation) => commands(`mv -n ${conversation.messages[0].text} one`)(conversation)
        const { folder, result } = await batchOn(files, script, '--each', 'file', '--concurrency', '3')
        const failed = result.items.filter(({ status }) => status === 'failed')
        expect(failed.map(({ error }) => error)).toEqual(Array(2).fill(expect.stringContaining('conflict')))
        expect(Object.keys(contentOf(folder)).sort()).toEqual([...failed.map(({ item }) => item), 'one'])
        expect(Object.values(contentOf(folder)).sort()).toEqual(Object.values(files))
      })

      test('whose items rewrite their files and move them to one name keeps two of them', async () => {
        const script = (conversation) => {
          const { text } = conversation.messages[0]
          return commands(`sed -i 's/^/- /' ${text}; mv -n ${text} one`)(conversation)
        }
        const { folder, result } = await batchOn({ a: '1\n', b: '2\n', c: '3\n' }, script, '--each', 'file')
        const left = Object.values(contentOf(folder)).map((text) => text.replace('- ', ''))
        expect([result.counts.failed, left.sort()]).toEqual([2, ['1\n', '2\n', '3\n']])
      })

      test.each(['auto-apply', 'review'])('starts each failed item afresh under %s', async (access) => {
        let word = 'old'
        const script = ({ turn }) =>
          turn === 0 ? { command: `echo ${word} >> log` } : word === 'old' ? REFUSAL : { text: 'Done.' }
        const { folder, botyard, result } = await batchOn(
          { 'a/log': '', 'b/log': '' },
          script,
          '--each',
          'folder',
          '--access',
          access,
        )
        for (const { runId } of result.items) await botyard('runs', 'apply', runId)
        word = 'new'
        await botyard('batch', 'retry', result.batchId)
        await botyard('batch', 'apply', result.batchId)
        expect(contentOf(folder)).toEqual({ 'a/log': 'new\n', 'b/log': 'new\n' })
      })

      test.each([
        ['log', ['--each', 'file']],
        ['item/log', ['--each', 'folder']],
        ['item/log', ['--each', 'folder', '--access', 'read-write']],
      ])('appends to %s once when its item failed and is tried again (%j)', async (path, flags) => {
        let isBroken = true
        const script = ({ messages }) => {
          if (!messages.some(({ role }) => role === 'tool')) return { command: 'echo line >> log' }
          return isBroken ? REFUSAL : { text: 'Done.' }
        }
        const { folder, botyard, result } = await batchOn({ [path]: 'first\n' }, script, ...flags)
        expect(result.counts.failed).toBe(1)
        isBroken = false
        expect(await botyard('batch', 'retry', result.batchId)).toMatchObject({ status: 0 })
        expect(contentOf(folder)).toEqual({ [path]: 'first\nline\n' })
      })
    })
  })
}
