import { createHash, randomBytes, randomInt } from 'node:crypto'
import { lstatSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { lacksUnixFiles } from './disk.ts'
import { collect, started } from './environments.ts'
import { scratchFolder, writeFiles } from './scratch.ts'

function snapshot(folder: string) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .map((path) => {
      const file = join(folder, path)
      const info = lstatSync(file)
      const content = info.isFile() ? readFileSync(file, 'hex') : info.isSymbolicLink() ? readlinkSync(file) : ''
      return { path, content, mode: info.mode, uid: info.uid, changed: info.ctimeMs }
    })
}

/**
 * What every environment must do. Call it inside a `describe`.
 * One that `seesThisComputer` is no sandbox here, and says so, so the checks of isolation do not apply to it.
 */
export function environmentContract({
  open,
  hasProcesses = true,
  seesThisComputer = false,
  foldersOnly = false,
  copiesOddPaths = false,
}) {
  const files = { 'a.txt': 'one\n', 'gone.txt': 'two\n', 'd/inner.txt': 'three\n', 'same/kept.txt': 'four\n' }
  const rampage = 'echo more >>a.txt && rm gone.txt && mv d e && mkdir d && echo new >same/new.txt && chmod 700 a.txt'

  test.skipIf(lacksUnixFiles)('a file is read as the bot sees it, up to a limit', async () => {
    const bytes = randomBytes(3_000_000)
    const outside = join(scratchFolder({ 'private.txt': 'mine' }), 'private.txt')
    const folder = scratchFolder({ ...files, 'd/scan.bin': bytes, 'd/more.bin': Buffer.alloc(bytes.length + 1) })
    symlinkSync(outside, join(folder, 'd/out'))
    const { run, environment } = await started(open, { folder, access: 'read-only' })
    await run(`echo new >a.txt; rm gone.txt; cd d; ln -s scan.bin "./-it's"; set -x`)
    const read = (path) => environment.readFile(path, { maxBytes: bytes.length, signal: new AbortController().signal })

    expect(bytes.equals((await read("-it's")).bytes)).toBe(true)
    expect(Buffer.from((await read('../a.txt')).bytes).toString()).toBe('new\n')
    expect(await read('more.bin')).toEqual({ fault: 'too-large' })
    expect(await read('..')).toEqual({ fault: 'folder' })
    for (const path of ['../gone.txt', '/dev/zero', ...(seesThisComputer ? [] : ['out', outside])])
      expect(await read(path)).toEqual({ fault: 'missing' })
  })

  test('read-only lets the bot write, and the folder stays the same', async () => {
    const folder = scratchFolder(files)
    const before = snapshot(folder)
    const { run, environment } = await started(open, { folder, access: 'read-only' })
    expect(await run(`${rampage} && touch top && cat a.txt e/inner.txt`)).toMatchObject({
      exitCode: 0,
      output: 'one\nmore\nthree\n',
    })
    await environment.stop()
    expect(snapshot(folder)).toEqual(before)
  })

  test("review hands over the bot's changes and none of the user's", async () => {
    const folder = scratchFolder(files)
    const { run, environment } = await started(open, { folder, access: 'review' })
    writeFiles(folder, { 'same/kept.txt': 'edited by the user\n', 'same/users.txt': 'added by the user\n' })
    const before = snapshot(folder)
    expect(await run(rampage)).toMatchObject({ exitCode: 0 })

    expect(await collect((await environment.halt()).folder())).toEqual({
      'a.txt': 'one\nmore\n',
      'gone.txt': '<absent>',
      'd/inner.txt': '<absent>',
      'e/inner.txt': 'three\n',
      'same/new.txt': 'new\n',
    })
    expect(snapshot(folder)).toEqual(before)
  })

  test.skipIf(lacksUnixFiles)("a seed is there from the start, and counts as the bot's change", async () => {
    const folder = scratchFolder(files)
    const before = snapshot(folder)
    async function* seed() {
      yield { path: 'd', kind: 'absent' }
      yield { path: 'a.txt', kind: 'file', mode: 0o755, content: Readable.from([Buffer.from('seeded\n')]) }
      yield { path: 'new/deep/b.txt', kind: 'file', mode: 0o644, content: Readable.from([Buffer.from('b\n')]) }
      yield { path: 'link', kind: 'symlink', target: 'a.txt' }
    }
    const { outputOf, environment } = await started(open, { folder, access: 'review', seed: seed() })
    expect(await outputOf('test ! -e d && test -x a.txt && echo c >new/deep/c.txt && cat link')).toBe('seeded\n')
    expect(await collect((await environment.halt()).folder())).toEqual({
      d: '<absent>',
      'a.txt': 'seeded\n',
      'new/deep/b.txt': 'b\n',
      'new/deep/c.txt': 'c\n',
      link: '<symlink>',
    })
    expect(snapshot(folder)).toEqual(before)
  })

  test.each(['read-only', 'review', 'read-write'])('%s takes a path with odd characters', async (access) => {
    const folder = scratchFolder(
      { 'résumé, v2.txt': 'ça va' },
      lacksUnixFiles ? `Über 'scans' $x,ro` : `C: Über 'scans' "$x",ro`,
    )
    const { outputOf, notices, real } = await started(open, { folder, access })
    expect(await outputOf('pwd; cat *')).toBe(`${real(`/workdir/${basename(folder)}`)}\nça va`)
    if (!foldersOnly && !copiesOddPaths) expect(notices).toEqual([])
  })

  if (!seesThisComputer)
    test('a link does not lead out of the folder', async () => {
      const folder = scratchFolder()
      const outside = join(dirname(folder), 'outside.txt')
      writeFiles(dirname(folder), { 'outside.txt': 'private' })
      symlinkSync(outside, join(folder, 'absolute'))
      symlinkSync('../outside.txt', join(folder, 'relative'))
      for (const access of ['review', 'read-write']) {
        const { outputOf } = await started(open, { folder, access })
        const seen = await outputOf(
          `ln -s ${outside} mine; for f in absolute relative mine ../outside.txt; do cat $f; echo x >$f; done`,
        )
        expect(seen).not.toContain('private')
        expect(readFileSync(outside, 'utf8')).toBe('private')
      }
    })

  test('read-write changes the folder as the user, or hands the changes over to be applied', async () => {
    const folder = scratchFolder(files)
    const { run, environment } = await started(open, { folder })
    await run(rampage)
    const remains = await environment.halt()
    expect(remains.awaitsApply ?? false).toBe(environment.appliesLater ?? false)
    if (remains.awaitsApply) {
      expect(await collect(remains.folder())).toMatchObject({ 'e/inner.txt': 'three\n', 'gone.txt': '<absent>' })
    } else {
      expect(readFileSync(join(folder, 'e/inner.txt'), 'utf8')).toBe('three\n')
      expect(statSync(join(folder, 'same/new.txt')).uid).toBe(process.geteuid?.() ?? 0)
    }
  })

  if (foldersOnly) return

  test('hands over /outputs, and has a home and /tmp to write in', async () => {
    const { run, environment, real } = await started(open, { folder: scratchFolder(), access: 'read-only' })
    const command = real(
      'touch ~/note /tmp/note-$$ && rm ~/note /tmp/note-$$ && mkdir /outputs/sub && echo report >/outputs/sub/é.md',
    )
    expect(await run(command)).toMatchObject({ exitCode: 0 })
    expect(await collect((await environment.halt()).outputs())).toEqual({ 'sub/é.md': 'report\n' })
  })

  test.skipIf(lacksUnixFiles)("copies are exact, are the bot's to change, and leave the originals alone", async () => {
    const bytes = randomBytes(200_000)
    const source = scratchFolder({ 'data.bin': bytes, 'docs/a b.txt': 'text\r\n' }, 'extra, ü')
    const before = snapshot(source)
    const copies = [
      { hostPath: join(source, 'data.bin'), sandboxPath: '/opt/new/data.bin', mode: 0o660 },
      { hostPath: join(source, 'docs'), sandboxPath: '/data/docs' },
    ]
    const { outputOf, run, real } = await started(open, { copies })
    expect(await outputOf(real('sha256sum /opt/new/data.bin'))).toContain(
      createHash('sha256').update(bytes).digest('hex'),
    )
    expect(await outputOf(real('stat -c %a /opt/new/data.bin; cat /data/docs/*'))).toBe('660\ntext\r\n')
    expect(await run(real('echo >/opt/new/data.bin && rm /data/docs/* && touch /data/docs/b'))).toMatchObject({
      exitCode: 0,
    })
    expect(snapshot(source)).toEqual(before)
  })

  test('only the given variables enter', async () => {
    process.env.BOTYARD_TEST_PRIVATE = 'not for the bot'
    const value = `two\nlines, 'quotes', $HOME and \\n`
    const { outputOf } = await started(open, { variables: { GIVEN: value } })
    expect(await outputOf('printf %s "$GIVEN"')).toBe(value)
    expect(await outputOf('env')).not.toContain('not for the bot')
  })

  test('reports status, both streams, and a last line without a newline', async () => {
    const { run } = await started(open)
    expect(await run('echo out; echo err >&2; (exit 3)')).toEqual({
      exitCode: 3,
      timedOut: false,
      output: 'out\nerr\n',
    })
    expect(await run('printf "no newline ✓"')).toEqual({ exitCode: 0, timedOut: false, output: 'no newline ✓' })
    expect(await run("cat <<'END'\n$a \\ 'b'\nEND")).toMatchObject({ output: "$a \\ 'b'\n" })
  })

  test('the shell outlives anything, in its directory and with its exports', async () => {
    const { run, real } = await started(open, { folder: scratchFolder({ 'sub dir/x': '' }) })
    await run(`cd 'sub dir' && export KEPT='a "b" é'`)
    const mishaps = [
      'exit',
      'exit 3',
      'set -e; false; echo unreachable',
      'if then fi',
      'echo "unclosed',
      'echo $(unclosed',
      'cat <<END\nunclosed',
      'read line',
      'cat',
      'exec >/dev/null',
      'exec 2>&- 1>&- 0<&-',
      'kill -9 $$',
      'printf "\\0\\377\\036\\200"',
      'set -u; echo $UNSET',
      'break; continue; return',
      'sleep 0 &',
      ...(hasProcesses
        ? ['sleep 1000 &', 'head -c 300000 /dev/urandom', 'exec true', 'kill -9 $PPID $$', 'PATH=; IFS=x; exit']
        : []),
    ]
    for (const mishap of mishaps) {
      expect(await run(mishap), mishap).toMatchObject({ timedOut: false })
      const next = await run('echo "$PWD $KEPT"')
      expect(next, mishap).toEqual({ exitCode: 0, timedOut: false, output: real('/workdir/project/sub dir a "b" é\n') })
    }
    if (hasProcesses) {
      await run('kill -9 $$')
      expect(await run('ls')).toMatchObject({ exitCode: 127 })
    }
  })

  test('a timeout ends a command that ignores signals, and loses nothing', async () => {
    const { run } = await started(open, { folder: scratchFolder({ 'sub/x': '' }), access: 'review' })
    await run('cd sub && export KEPT=yes && echo earlier >note')
    const stubborn = [
      'sleep 1000',
      ...(hasProcesses ? ['trap "" TERM INT HUP; while :; do :; done', 'kill -STOP $$'] : []),
    ]
    for (const command of stubborn) {
      expect(await run(command, { timeoutSeconds: 0.3 }), command).toMatchObject({ timedOut: true })
      expect(await run('echo $KEPT; cat note'), command).toMatchObject({ exitCode: 0, output: 'yes\nearlier\n' })
    }
  })

  test('an abort rejects the command with its reason', async () => {
    const { run } = await started(open)
    const controller = new AbortController()
    const sleeping = run('sleep 1000', { signal: controller.signal })
    setTimeout(() => controller.abort(new Error('Enough')), 50)
    await expect(sleeping).rejects.toThrow('Enough')
  })

  if (!hasProcesses) return

  test("a timeout ends all of its command's processes, and spares an earlier server", async () => {
    const { run, outputOf } = await started(open)
    // Without a sandbox, other tests' processes are in sight too.
    const own = randomInt(1e8, 1e9)
    await run(`sleep 1001.${own} | sleep 1002.${own} &`)
    const stubborn = `(trap '' TERM; sleep 2001.${own} &); bash -c "trap '' TERM; sleep 2002.${own} & sleep 2003.${own}"`
    expect(await run(`echo begun; ${stubborn}`, { timeoutSeconds: 0.5 })).toMatchObject({
      timedOut: true,
      output: 'begun\n',
    })
    const running = await outputOf(`cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' '`)
    expect(running.match(new RegExp(`sleep \\d+(?=\\.${own})`, 'g'))?.sort()).toEqual(['sleep 1001', 'sleep 1002'])
  })

  test('a background job that floods the output does not confuse the shell', async () => {
    const { run } = await started(open)
    const unread = { onOutput: () => {} }
    await run('cd /tmp; yes &', unread)
    for (const status of [1, 2, 3]) expect(await run(`(exit ${status})`, unread)).toMatchObject({ exitCode: status })
    await run('kill %1; wait', unread)
    expect(await run('pwd')).toMatchObject({ output: '/tmp\n' })
  })
}
