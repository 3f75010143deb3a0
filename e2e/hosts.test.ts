import { execFileSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { callOf, replies } from './support/calls.ts'
import { cliWith, commands } from './support/cli.ts'
import { ensureBaseImage, skipDocker } from './support/docker.ts'
import { delegate, observationsOf, repliesTo } from './support/replies.ts'
import { contentOf, scratchFolder, writeFiles } from './support/scratch.ts'
import { skipSsh, startSshd } from './support/sshd.ts'

const original = { 'a.txt': 'one\n', 'gone.txt': 'two\n' }
const edit = 'echo more >>a.txt; rm gone.txt; mkdir d; echo new >d/new.txt'
const edited = { 'a.txt': 'one\nmore\n', 'd/new.txt': 'new\n' }

const uniqueSleep = () => `sleep 900.${randomInt(1e9)}`
const isRunning = (command: string) =>
  execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).split('\n').includes(command)
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 })

/** Where an account on either host may write. */
function openFolder() {
  const folder = scratchFolder({}, 'open')
  chmodSync(folder, 0o777)
  return folder
}

const greeter = (place: string, install = `echo install >>${place}/log && export GREETING=hello`) => ({
  'tools/greet.sh': '#!/bin/bash\necho "$GREETING $TOKEN"\n',
  'tools/greeter.yaml': `
name: greeter
tool_type: internal
description: Greets.
usage_instructions_to_llm: Run /usr/local/bin/greet, and see https://example.com/outputs.
env_variables: [TOKEN]
install_commands: ['${install}']
verify_commands: ['test -d ${place}']
setup_commands: ['/usr/local/bin/greet >/outputs/setup.txt']
uninstall_commands: ['echo "uninstall $GREETING$TOKEN" >>${place}/log']
files_to_copy: [{ src: greet.sh, dest: /usr/local/bin/greet, permissions: 5 }]`,
})

let sshd
beforeAll(async () => void (sshd = skipSsh ? undefined : await startSshd()))
afterAll(() => sshd?.stop())

async function on(kind: string, script, { files = {}, env = {} } = {}) {
  const scratch = kind === 'ssh' ? sshd.config.scratch_dir : scratchFolder({}, 'tmp')
  const variables = { TMPDIR: scratch, HOME: scratchFolder({}, 'home'), SSH_AUTH_SOCK: '', ...env }
  const cli = await cliWith(script, { files, env: variables, sandbox: kind === 'ssh' ? sshd.toml : '' })
  const folder = scratchFolder(original)
  const args = (access: string, ...more: string[]) => [
    'run',
    'Edit',
    '--bot',
    'writing',
    '--sandbox',
    kind,
    '--folder',
    folder,
    '--access',
    access,
    '--json',
    ...more,
  ]
  return { ...cli, folder, args, left: () => readdirSync(scratch).filter((name) => name.startsWith('botyard')) }
}

for (const kind of ['local', 'ssh']) {
  describe.skipIf(kind === 'ssh' ? skipSsh : process.platform !== 'linux')(`a run on ${kind}`, () => {
    test('says what is not enforced, uses a tool, waits for review, and leaves nothing', async () => {
      const [place, server] = [openFolder(), uniqueSleep()]
      const script = commands(`${edit}; nohup setsid ${server} >/dev/null 2>&1 &`, 'greet; env')
      const {
        botyard,
        args,
        folder,
        left,
        server: model,
      } = await on(kind, script, { files: greeter(place), env: { TOKEN: 'you', OTHER_KEY: 'not for the bot' } })
      const run = await botyard(...args('review', '--tool', 'greeter'))
      const { runId, result } = run.json()
      expect(run.stderr).toContain('The network is not turned off.')
      expect(run.stderr).toContain(kind === 'local' ? 'No sandbox' : 'as your account on the SSH host')
      expect(result).toContain('hello you\n')
      expect(result).not.toContain('not for the bot')

      const prompt = JSON.stringify(model.requests[0])
      expect(prompt).toMatch(/Run \/\S+\/botyard-\w+\/usr\/local\/bin\/greet, and see https:\/\/example.com\/outputs/)
      expect(prompt).not.toContain('There is no network')
      expect(readFileSync((await botyard('runs', 'outputs', runId)).stdout.trim(), 'utf8')).toBe('hello you\n')
      expect(readFileSync(join(place, 'log'), 'utf8')).toBe('install\nuninstall hello\n')
      expect([left(), isRunning(server)]).toEqual([[], false])

      expect(contentOf(folder)).toEqual(original)
      await botyard('runs', 'apply', runId)
      expect(contentOf(folder)).toEqual(edited)
    })

    test('after kill -9 its processes end, and the next start saves its work and clears up', async () => {
      const [place, sleep] = [openFolder(), uniqueSleep()]
      const { botyard, start, args, folder, left } = await on(kind, commands(`${edit}; chmod 0 d; ${sleep}`), {
        files: greeter(place),
      })
      const { child, done } = start(...args('review', '--tool', 'greeter'))
      await eventually(() => expect(isRunning(sleep)).toBe(true))
      child.kill('SIGKILL')
      await done
      await eventually(() => expect(isRunning(sleep)).toBe(false))

      const [{ id }] = (await botyard('runs', 'list', '--json')).json()
      await botyard('runs', 'apply', id)
      chmodSync(join(folder, 'd'), 0o755)
      expect(contentOf(folder)).toEqual(edited)
      expect(readFileSync(join(place, 'log'), 'utf8')).toContain('uninstall')
      expect(left()).toEqual([])
    })

    test("under read-write, a child with a sandbox of its own sees its parent's work and adds to it", async () => {
      const script = repliesTo({
        Edit: [{ command: edit }, delegate('Add', { bot: 'adder' }), { command: 'cat more.txt' }, { text: 'Done' }],
        Add: [{ command: 'cat a.txt >more.txt; rm d/new.txt' }, { text: 'Added' }],
      })
      const files = {
        'agents/chief.md': '---\ndelegates: [adder]\nnetwork: bridge\n---\nLead.',
        'agents/adder.md': '---\ndescription: Adds.\n---\nAdd.',
      }
      const { botyard, args, folder, left, server } = await on(kind, script, { files })
      expect((await botyard(...args('read-write', '--bot', 'chief'))).json()).toMatchObject({ status: true })
      expect(observationsOf(server, 'Edit').at(-1)).toContain('one\nmore')
      expect(contentOf(folder)).toEqual({ 'a.txt': 'one\nmore\n', 'more.txt': 'one\nmore\n' })
      expect(left()).toEqual([])
    })

    test('edits a file and a workbook with its own tools', async () => {
      const script = replies(
        callOf('edit_file', { path: 'a.txt', old_text: 'one', new_text: 'two' }),
        callOf('write_document', { path: 'a.xlsx', markdown: '| A |\n|-|\n| 2 |' }),
        callOf('edit_workbook', { path: 'a.xlsx', cells: { B2: '=A2*2' } }),
        callOf('read_document', { path: '.' }),
      )
      const { botyard, args, folder, left, server } = await on(kind, script)
      await botyard(...args('auto-apply'))
      expect(observationsOf(server, 'Edit').at(-1)).toContain('| 2 | 2 | 4 (=A2*2) |')
      expect(contentOf(folder)).toMatchObject({ 'a.txt': 'two\n', 'a.xlsx': expect.stringMatching(/^PK/) })
      expect(left()).toEqual([])
    })
  })
}

describe.skipIf(skipSsh)('over SSH', () => {
  test("read-write applies at the end, spares the user's own edit, and can be undone", async () => {
    const { botyard, args, folder } = await on('ssh', (conversation) => {
      if (conversation.turn === 1) writeFileSync(join(folder, 'a.txt'), 'mine\n')
      return commands(edit)(conversation)
    })
    const run = await botyard(...args('read-write'))
    expect(run.stderr).toContain('a.txt was not applied')
    expect(contentOf(folder)).toEqual({ ...edited, 'a.txt': 'mine\n' })
    await botyard('runs', 'undo', run.json().runId)
    expect(contentOf(folder)).toEqual({ ...original, 'a.txt': 'mine\n' })
  })

  test('read-write spares what the user moved in, swapped or deleted meanwhile', async () => {
    const mine = scratchFolder({ 'photos/1.jpg': 'mine', 'site/index': 'newer' })
    const { botyard, args, folder } = await on('ssh', (conversation) => {
      if (conversation.turn === 1) {
        renameSync(join(mine, 'photos'), join(folder, 'build/photos'))
        rmSync(join(folder, 'site'), { recursive: true })
        renameSync(join(mine, 'site'), join(folder, 'site'))
        rmSync(join(folder, 'a.txt'))
      }
      return commands('rm build/out gone.txt; rmdir build; echo bot | tee -a a.txt site/index')(conversation)
    })
    writeFiles(folder, { 'build/out': 'x', 'site/index': 'older' })
    await botyard(...args('read-write'))
    expect(contentOf(folder)).toEqual({ 'build/photos/1.jpg': 'mine', 'site/index': 'newer' })
  })

  test('an awkward folder arrives whole, and only what the bot changed comes back', async () => {
    const { botyard, args } = await on('ssh', commands('cat locked/in/x old z/last; echo new >new'))
    const folder = scratchFolder({ 'locked/in/x': 'A', old: 'B', 'z/last': 'C' }, String.raw`a\tb [1]`)
    const notUtf8 = Buffer.from(`${folder}/caf\xe9`, 'latin1')
    writeFileSync(notUtf8, 'D')
    execFileSync('mkfifo', [join(folder, 'pipe')])
    utimesSync(join(folder, 'old'), new Date(-1e11), new Date(-1e11))
    chmodSync(join(folder, 'locked'), 0o555)
    const run = (await botyard(...args('read-write', '--folder', folder))).json()
    chmodSync(join(folder, 'locked'), 0o755)
    expect(run).toMatchObject({ error: null, result: expect.stringContaining('ABC') })
    expect((await botyard('runs', 'changes', run.runId, '--json')).json()).toMatchObject([{ path: 'new' }])
    expect(readFileSync(notUtf8, 'utf8')).toBe('D')
  })

  test('a dropped connection ends the run, and its work comes back when the host does', async () => {
    const sleep = uniqueSleep()
    const { botyard, start, args, folder, left } = await on('ssh', commands(`${edit}; ${sleep}`))
    const { done } = start(...args('review'))
    await eventually(() => expect(isRunning(sleep)).toBe(true))
    sshd.setReachable(false)
    try {
      const run = await done
      expect(run.status).toBe(1)
      expect(run.json().error).toMatch(/The SSH connection to \S+ was lost/)
      const again = await botyard(...args('review'))
      expect(again.json().error).toContain('cannot be reached over SSH')
      expect(contentOf(folder)).toEqual(original)

      sshd.setReachable(true)
      expect(await botyard('runs', 'apply', run.json().runId)).toMatchObject({ status: 0 })
      expect(contentOf(folder)).toEqual(edited)
      expect([left(), isRunning(sleep)]).toEqual([[], false])
    } finally {
      sshd.setReachable(true)
    }
  })

  test('a tool that the account may not install is used if the host has it, and is left there', async () => {
    const place = openFolder()
    const { botyard, args } = await on('ssh', commands('echo worked'), { files: greeter(place, 'exit 100') })
    const run = await botyard(...args('review', '--tool', 'greeter'))
    expect(run.json()).toMatchObject({ status: true })
    expect(run.stderr).toContain('the run uses what is there')
    expect(existsSync(join(place, 'log'))).toBe(false)
  })
})

test.skipIf(process.platform !== 'linux')(
  'a specialist that asks for a sandbox gets one, under a parent that has none',
  async () => {
    if (!skipDocker) await ensureBaseImage()
    const outside = join(scratchFolder({ 'private.txt': 'mine' }), 'private.txt')
    const look = { command: `cat ${outside}` }
    const script = repliesTo({
      Edit: [look, delegate('Look', { bot: 'boxed' }), { text: 'Done' }],
      Look: [look, { text: 'Looked' }],
    })
    const files = {
      'agents/chief.md': '---\ndelegates: [boxed]\nsandbox: local\n---\nLead.',
      'agents/boxed.md': '---\ndescription: Looks.\nsandbox: auto\n---\nLook.',
    }
    const { botyard, server } = await on('local', script, { files })
    expect((await botyard('run', 'Edit', '--bot', 'chief', '--json')).json()).toMatchObject({ status: true })
    expect(observationsOf(server, 'Edit')[0]).toContain('mine')
    expect(observationsOf(server, 'Look')[0]).toContain('No such file')
  },
)
