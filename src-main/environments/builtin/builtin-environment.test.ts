import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { disk, lacksUnixFiles } from '../../../e2e/support/disk.ts'
import { collect, openBuiltin, started } from '../../../e2e/support/environments.ts'
import { scratchFolder } from '../../../e2e/support/scratch.ts'
import { salvageBuiltin } from './builtin-environment.ts'

const start = (options = {}) => started(openBuiltin, options)
const modeOf = (file) => fs.statSync(file).mode & 0o7777

describe('starting', () => {
  test('a tool that must be installed says that it needs Docker', async () => {
    const installations = [{ tool: 'cscope', install: ['apt-get install cscope'], verify: [] }]
    await expect(start({ installations })).rejects.toMatchObject({
      code: 'needs-docker',
      message: expect.stringMatching(/"cscope".*needs Docker/),
      hint: expect.stringContaining('start Docker'),
    })
  })

  test('verify lists run', async () => {
    const verifying = (...verify) => start({ installations: [{ tool: 'json', install: [], verify }] })
    const { outputOf } = await verifying('cd /tmp', 'jq -n 1 >checked')
    expect(await outputOf('pwd; cat /tmp/checked')).toBe('/workdir\n1\n')
    await expect(verifying('node -v')).rejects.toMatchObject({ code: 'tool-failed' })
  })

  test('says that there is no network and no image', async () => {
    const { notices, outputOf } = await start({ network: 'bridge', image: 'python:3' })
    expect(notices).toEqual([expect.stringContaining('no network'), expect.stringContaining('python:3 is not used')])
    for (const program of ['curl', 'pip', 'node', 'git']) {
      expect(await outputOf(program)).toBe(`bash: ${program}: command not found\n`)
    }
  })

  test('names a copy that cannot be read', async () => {
    const copies = [{ hostPath: join(scratchFolder(), 'missing'), sandboxPath: '/data' }]
    await expect(start({ copies })).rejects.toMatchObject({ code: 'copy-failed' })
  })
})

describe('the state folder', () => {
  test('holds the work of a run that never stopped, and no variable', async () => {
    const folder = scratchFolder({ 'a.txt': 'one\n', 'd/b.txt': 'two\n' })
    const { run, workspace, environment } = await start({ folder, access: 'review', variables: { TOKEN: 'hunter2' } })
    await run('echo more >>a.txt; rm d/b.txt; echo report >/outputs/r.md; wc -c <(echo $TOKEN) <<<$TOKEN')

    const remains = await salvageBuiltin(workspace)
    expect(await collect(remains.folder())).toEqual({ 'a.txt': 'one\nmore\n', 'd/b.txt': '<absent>' })
    expect(await collect(remains.outputs())).toEqual({ 'r.md': 'report\n' })
    const files = fs.readdirSync(workspace, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    expect(files.map(({ parentPath, name }) => fs.readFileSync(join(parentPath, name))).join()).not.toContain('hunter2')

    await environment.stop()
    expect(fs.readdirSync(workspace)).toEqual([])
    expect(await salvageBuiltin(workspace)).toBeUndefined()
  })

  test.skipIf(lacksUnixFiles)('a link in place of /outputs hands over nothing', async () => {
    const outside = scratchFolder({ 'private.txt': 'private' })
    const { run, environment } = await start()
    expect(await run(`rm -r /outputs && ln -s ${outside} /outputs`)).toMatchObject({ exitCode: 0 })
    expect(await collect((await environment.halt()).outputs())).toEqual({})
  })

  test.skipIf(lacksUnixFiles)('is not followed once a link has taken its place', async () => {
    const outside = scratchFolder({ 'private.txt': 'private' })
    const { run, workspace } = await start()
    fs.renameSync(join(workspace, 'builtin/root'), join(workspace, 'moved'))
    fs.symlinkSync(outside, join(workspace, 'builtin/root'))
    expect(await run('cat /private.txt')).toMatchObject({ exitCode: 1, output: expect.stringContaining('replaced') })
    expect(fs.readdirSync(outside)).toEqual(['private.txt'])
  })
})

describe('folder access', () => {
  test.skipIf(lacksUnixFiles).each(['review', 'read-write'])(
    '%s reaches nothing outside the folder',
    async (access) => {
      const folder = scratchFolder({ 'a.txt': 'a\n' })
      const outside = scratchFolder({ 'private.txt': 'private' })
      const file = join(outside, 'private.txt')
      const mode = modeOf(file)
      fs.symlinkSync(outside, join(folder, 'door'))
      for (const name of ['appended', 'replaced', 'locked', 'copied']) fs.linkSync(file, join(folder, name))
      const { run, outputOf } = await start({ folder, access })

      await run('echo x >>appended; echo x >replaced; chmod 700 locked; cp a.txt copied')
      expect(await outputOf('cat appended replaced copied')).toBe('privatex\nx\na\n')
      for (const command of ['cat door/*', 'cp a.txt door/b', 'mv a.txt door/b', 'mkdir door/d', `cp ${file} mine`]) {
        expect(await run(command), command).toMatchObject({ exitCode: 1 })
      }
      expect(await run('rm -r door && mv a.txt ../a.txt')).toMatchObject({ exitCode: 0 })
      expect(fs.readdirSync(dirname(folder))).toEqual(['project'])
      expect(fs.readdirSync(outside)).toEqual(['private.txt'])
      expect([fs.readFileSync(file, 'utf8'), modeOf(file)]).toEqual(['private', mode])
    },
  )

  test.skipIf(lacksUnixFiles)('read-write leaves no set-uid bit', async () => {
    const folder = scratchFolder({ old: '' })
    fs.chmodSync(join(folder, 'old'), 0o4755)
    await (await start({ folder })).run('cp old copy; echo x >>old; touch new; chmod 6755 new')
    expect(['old', 'copy', 'new'].map((name) => modeOf(join(folder, name)))).toEqual([0o755, 0o755, 0o755])
  })

  test.runIf(process.getuid?.() === 0 && !lacksUnixFiles)(
    "under root, what is new belongs to the folder's owner",
    async () => {
      const folder = scratchFolder()
      fs.chownSync(folder, 1234, 5678)
      await (await start({ folder })).run('mkdir -p d/e; touch d/f /tmp/g; cp d/f h; mv /tmp/g .; ln -s h i')
      const owners = fs.readdirSync(folder, { recursive: true }).map((name) => fs.lstatSync(join(folder, name)))
      expect(owners.map(({ uid, gid }) => `${uid}:${gid}`)).toEqual(Array(6).fill('1234:5678'))
    },
  )

  test.skipIf(lacksUnixFiles)('a named pipe is refused, and blocks nothing', async () => {
    const folder = scratchFolder()
    execFileSync('mkfifo', [join(folder, 'pipe')])
    const { run } = await start({ folder })
    for (const command of ['cat pipe', 'echo x >pipe', 'cp pipe copy']) {
      expect(await run(command), command).toMatchObject({ exitCode: 1, timedOut: false })
    }
  })

  test('a link is made, or the command ends and says that the disk has none', async () => {
    const { outputOf } = await start({ folder: scratchFolder({ a: 'text' }), access: 'review' })
    const hasLinks = disk.hasLinks && process.platform !== 'win32'
    expect(await outputOf('ln -s a b; cat b')).toMatch(hasLinks ? /^text$/ : /links cannot be made on this disk/)
  })

  test.skipIf(lacksUnixFiles)('review keeps the modes of the folders that a change passes through', async () => {
    const folder = scratchFolder({ 'd/a.txt': '' })
    fs.chmodSync(join(folder, 'd'), 0o550)
    const { run, environment } = await start({ folder, access: 'review' })
    await run('chmod 755 d/a.txt')
    const modes = {}
    for await (const { path, mode } of (await environment.halt()).folder()) modes[path] = mode
    fs.chmodSync(join(folder, 'd'), 0o755)
    expect(modes).toEqual({ d: 0o550, 'd/a.txt': 0o755 })
  })
})

describe('limits', () => {
  test.each(['while :; do :; done', "awk 'BEGIN { while (1) n++ }'"])('a timeout ends %s', async (loop) => {
    const { run, outputOf } = await start({ folder: scratchFolder({ 'sub/x': '' }), access: 'review' })
    const command = `cd sub; export KEPT=yes; rm x; echo begun | tee note; ${loop}`
    await run('cat /dev/null | tee; rm -f none; echo')
    expect(await run(command, { timeoutSeconds: 2 })).toMatchObject({ timedOut: true, output: 'begun\n' })
    expect(await outputOf('echo $PWD $KEPT; ls')).toBe('/workdir/project/sub yes\nnote\n')
  })

  test('a command that needs too much memory is ended, and the next one works', async () => {
    const folder = scratchFolder({ words: 'a b c d\n'.repeat(2_000_000) })
    const { run, outputOf } = await start({ folder, limits: { memoryMb: 64 } })
    expect(await run('export KEPT=yes; all=($(cat words))')).toMatchObject({
      exitCode: 137,
      output: expect.stringContaining('more than 64 MB of memory'),
    })
    expect(await outputOf('echo $KEPT')).toBe('yes\n')
  })

  test('a huge file is read by name, and refused in a pipe or a variable', async () => {
    const folder = scratchFolder({ huge: 'one\ntwo\n' })
    fs.truncateSync(join(folder, 'huge'), 100_000_000)
    fs.appendFileSync(join(folder, 'huge'), '\nthree\nfour\n')
    const { outputOf } = await start({ folder })
    expect(await outputOf('head -n 2 huge; tail -2 huge; head -c 3 huge; tail -c 2 huge')).toBe(
      'one\ntwo\nthree\nfour\noner\n',
    )
    expect(await outputOf('cat huge | head -n 1; wc -l <huge; cat huge >copy; cmp huge copy')).toBe('one\n5\n')
    for (const command of ['cat huge | wc -l', 'x=$(cat huge)', 'diff huge copy', 'x=a; while :; do x=$x$x; done'])
      expect(await outputOf(`{ ${command}; } 2>/dev/null; echo went on`), command).toMatch(/^[^\n]*than 64 MB[^\n]*\n$/)
  })

  test('100 MB of output arrive in small pieces', async () => {
    const { run } = await start({ folder: scratchFolder({ part: 'x'.repeat(1_000_000) }) })
    const sizes = []
    await run('for i in $(seq 100); do cat part; done', { onOutput: (text) => sizes.push(text.length) })
    expect(sizes.reduce((sum, size) => sum + size)).toBe(100_000_000)
    expect(Math.max(...sizes)).toBeLessThan(100_000)
  })
})
