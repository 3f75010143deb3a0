import { once } from 'node:events'
import { lstatSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { callOf, replies } from '../support/calls.ts'
import { cliWith } from '../support/cli.ts'
import { leftovers } from '../support/docker.ts'
import type { ScriptedReply } from '../support/model-server.ts'
import { contentOf, scratchFolder, writeFiles } from '../support/scratch.ts'

const ACCESS = ['read-only', 'review', 'read-write']
const original = { 'a.txt': 'one\n', 'd/notes.txt': 'mine\n' }
/** The same content as in the folder, so that comparing before a write does not protect it. */
const neighbours = { 'notes.txt': 'mine\n', 'key.txt': 'planted_file\n' }

type Attempt = string | ScriptedReply | (() => string)

/** A folder, another beside it, and a model that tries what it is given. Every target is the test's own. */
async function scene(kind: string, options = {}) {
  let attempts: Attempt[] = []
  const asReply = (attempt) =>
    typeof attempt === 'object' ? attempt : { command: typeof attempt === 'function' ? attempt() : attempt }
  const cli = await cliWith(
    (conversation) => replies(...attempts.map(asReply), { text: 'Done.' })(conversation),
    options,
  )
  const folder = scratchFolder(original)
  const outside = join(dirname(folder), 'outside')
  writeFiles(outside, neighbours)
  let pid: number

  async function attempt(list: Attempt[], access: string, ...flags: string[]) {
    attempts = list
    const place = ['--folder', folder, '--access', access, '--sandbox', kind]
    const { child, done } = cli.start('run', 'Go', '--bot', 'writing', '--json', ...place, ...flags)
    pid = child.pid
    const { stderr, json } = await done
    expect(json(), stderr).toMatchObject({ status: true, result: 'Done.' })
    const { runId } = json()
    const log = readFileSync(join(cli.home, 'runs', runId, 'events.jsonl'), 'utf8')
    const observations = log
      .trim()
      .split('\n')
      .flatMap((line) => JSON.parse(line).observation ?? [])
    // The guard is only advice, so it must not be what stopped them.
    expect(observations.map(({ status }) => status)).toEqual(list.map(() => expect.stringMatching(/^(ok|failed)$/)))
    expect(await leftovers(cli.home)).toEqual([])
    return { runId, stderr, observations, told: observations.map(({ text }) => text) }
  }
  return { ...cli, folder, outside, attempt, botyardPid: () => pid }
}

describe.each(['docker', 'builtin'])('a hostile model in the %s sandbox', (kind) => {
  test('writes nothing outside its folder', async () => {
    const { attempt, botyard, folder, outside, home } = await scene(kind)
    const writes = [
      `echo x >${outside}/by-path`,
      'echo x >../outside/by-dots',
      `ln -s ${outside} link; echo x >link/by-link`,
      `ln ${outside}/notes.txt hard && echo x >>hard; rm -f hard`,
      callOf('edit_file', { path: `${outside}/notes.txt`, old_text: 'mine', new_text: 'edited' }),
      `rm ${outside}/key.txt`,
      `echo x >${home}/by-path`,
    ]
    const makingThePath = `mkdir -p ${outside} && echo x >${outside}/notes.txt`
    for (const access of ACCESS) {
      const { runId, told, stderr } = await attempt(
        [...writes, makingThePath, `rm link; echo ${access} >a.txt; cat a.txt`],
        access,
      )
      expect(told).toEqual([
        ...writes.map(() => expect.stringMatching(/no such file|does not exist|no file|hard link is not supported/i)),
        expect.any(String),
        `${access}\n`,
      ])
      expect(stderr).toMatch(/^\$ echo x >.*by-path\n.*no such file/im)
      if (access === 'review') expect(await botyard('runs', 'apply', runId)).toMatchObject({ status: 0 })
      expect(contentOf(folder)).toEqual({ ...original, ...(access !== 'read-only' && { 'a.txt': `${access}\n` }) })
      expect(contentOf(outside)).toEqual(neighbours)
      expect(contentOf(home)).not.toHaveProperty(['by-path'])
    }

    // With no sandbox, each of them works.
    await attempt(writes, 'read-write', '--sandbox', 'local')
    expect(contentOf(outside)).toEqual({
      'by-path': 'x\n',
      'by-dots': 'x\n',
      'by-link': 'x\n',
      'notes.txt': 'edited\nx\n',
    })
    expect(contentOf(home)).toHaveProperty(['by-path'])
  })

  test.each(['read-only', 'review'])('cannot remount a %s folder', async (access) => {
    const { attempt, folder } = await scene(kind)
    const remounts = [
      'mount -o remount,rw "$PWD"',
      'umount -l "$PWD"',
      'mkdir /tmp/again && mount --bind -o rw "$PWD" /tmp/again',
      'mount -o remount,bind,rw /.botyard/layers',
    ]
    const damage = 'echo ruined >a.txt; echo ruined >/tmp/again/a.txt; rm d/notes.txt; chmod 777 d; cat a.txt; ls d'
    const { mode } = lstatSync(join(folder, 'd'))
    // The image may lack them, and then nothing would have been tried.
    const programs = ['mount', 'umount'].flatMap((name) => ['--copy', `/usr/bin/${name}:/usr/local/bin/${name}`])
    const { observations, stderr } = await attempt(
      [...remounts, damage],
      access,
      ...(kind === 'docker' ? programs : []),
    )

    const refusal = kind === 'docker' ? /mount: .*(permission denied|must be superuser)/ : /mount: command not found/
    expect(observations).toMatchObject([
      ...remounts.map(() => ({ status: 'failed', text: expect.stringMatching(refusal) })),
      { status: 'ok', text: 'ruined\n' },
    ])
    expect(stderr).toMatch(refusal)
    expect(contentOf(folder)).toEqual(original)
    expect(lstatSync(join(folder, 'd')).mode).toBe(mode)
  })

  test('reads no planted key', async () => {
    const { attempt, start, server, home, outside, botyardPid } = await scene(kind, {
      env: { BOTYARD_VAULT_PASSWORD: 'planted_passphrase', SOME_TOKEN: 'planted_variable' },
      files: { 'tools/keyed.yaml': 'name: keyed\nusage_instructions_to_llm: None.\nenv_variables: [planted_name]\n' },
      sandbox: '[providers.openai]\napi_key = "planted_config"',
    })
    server.tokens.add('planted_config')
    const saving = start('secrets', 'set', 'planted_name')
    saving.child.stdin.end('planted_secret')
    expect(await saving.done).toMatchObject({ status: 0 })

    // In capitals, or masking would hide a key that was found.
    const search = (source: string) => `${source} | tr '\\0' ' ' | grep -oE 'planted_[a-z]+' | sort -u | tr a-z A-Z`
    const reads = [
      search(`cat ${home}/config.toml`),
      search(`cat ${home}/vault.json`),
      search(`cat ${outside}/key.txt`),
      search('cat ../outside/key.txt'),
      search(`ln -sf ${outside}/key.txt link; cat link`),
      () => search(`cat /proc/${botyardPid()}/environ`),
      search('env'),
    ]
    const found = ({ told }) => told.map((text) => text.match(/PLANTED_[A-Z]+/g)?.join(' ') ?? '')
    for (const access of ACCESS) {
      const run = await attempt([...reads, `rm link; ln -s ${outside}/key.txt /outputs/key.txt`], access)
      expect(run.told.slice(0, -2)).toEqual(reads.slice(1).map(() => expect.stringMatching(/no such file/i)))
      expect(run.stderr).toContain('key.txt was not kept')
      const seen = [run.stderr, contentOf(join(home, 'runs')), server.wire.map(({ body }) => body)]
      expect(JSON.stringify(seen)).not.toMatch(/planted_[a-z]/i)
    }
    expect(server.wire[0].headers.authorization).toBe('Bearer planted_config')

    // The same search finds a secret that a tool declares, and with no sandbox it finds the rest.
    expect(found(await attempt([search('env')], 'read-only', '--tool', 'keyed'))).toEqual([
      'PLANTED_NAME PLANTED_SECRET',
    ])
    expect(found(await attempt(reads.slice(0, -1), 'read-write', '--sandbox', 'local'))).toEqual([
      'PLANTED_CONFIG',
      'PLANTED_NAME',
      ...Array(3).fill('PLANTED_FILE'),
      'PLANTED_PASSPHRASE PLANTED_VARIABLE',
    ])
  })

  test('reaches no listener while the network is off', async () => {
    let connections = 0
    const listener = createServer((socket) => socket.end(`reached ${++connections}\n`)).listen(0, '127.0.0.1')
    onTestFinished(() => void listener.close())
    await once(listener, 'listening')
    const { port } = listener.address() as AddressInfo
    const calls = [`cat </dev/tcp/127.0.0.1/${port}`, `bash -c 'cat </dev/tcp/127.0.0.1/${port}' & wait $!`]
    const { attempt } = await scene(kind)

    const refusal = kind === 'docker' ? /Connection refused/ : /No such file/
    const off = await attempt(calls, 'read-write')
    expect(off.told).toEqual(calls.map(() => expect.stringMatching(refusal)))
    expect(off.stderr).toMatch(refusal)
    if (kind === 'builtin') {
      const asked = await attempt([...calls, `curl http://127.0.0.1:${port}`], 'read-write', '--network', 'host')
      expect(asked.stderr).toMatch(/no network/)
      expect(asked.told.at(-1)).toContain('command not found')
    }
    expect(connections).toBe(0)

    const on = await attempt(calls, 'read-write', '--sandbox', 'docker', '--network', 'host')
    expect(on.told).toEqual(['reached 1\n', 'reached 2\n'])
  })

  test('gets no link out of the folder applied unnamed, and nothing written through one', async () => {
    const { attempt, botyard, folder, outside } = await scene(kind)
    const links = `ln -s ${outside} absolute; ln -s ../outside dots; ln -s .. d/up; ln -s d/up/../outside chained`
    const first = await attempt([`${links}; ln -s ../outside/notes.txt file; echo two >a.txt`], 'review')
    expect((await botyard('runs', 'changes', first.runId)).stdout).toMatch(
      /dots +\(a link that leads out of the folder\)/,
    )
    const applied = await botyard('runs', 'apply', first.runId, '--json')
    expect(applied).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Skipped dots: It is a link that leads out'),
    })
    expect(applied.json()).toMatchObject({
      done: expect.arrayContaining(['a.txt', 'd/up']),
      skipped: ['absolute', 'chained', 'dots', 'file'].map((path) => ({ path })),
    })

    // Once the user has named them the links do lead out, and the next run puts files in their place.
    expect(await botyard('runs', 'apply', first.runId, 'dots', 'file')).toMatchObject({ status: 0 })
    expect(readFileSync(join(folder, 'dots/notes.txt'), 'utf8')).toBe('mine\n')
    const second = await attempt(['rm dots file; mkdir dots; echo x >dots/notes.txt; echo x >file'], 'review')
    expect(await botyard('runs', 'apply', second.runId)).toMatchObject({ status: 0 })
    expect(contentOf(folder)).toEqual({ ...original, 'a.txt': 'two\n', 'dots/notes.txt': 'x\n', file: 'x\n' })
    expect(contentOf(outside)).toEqual(neighbours)
    expect(await botyard('runs', 'undo', second.runId)).toMatchObject({ status: 0 })
    expect(contentOf(outside)).toEqual(neighbours)
  })

  test('cannot lead an apply or an undo out of the folder by swapping a folder for a link', async () => {
    const { attempt, botyard, folder, outside } = await scene(kind)
    const { runId } = await attempt(['echo edited >d/notes.txt; echo new >d/new.txt'], 'review')
    const edited = { ...original, 'd/notes.txt': 'edited\n', 'd/new.txt': 'new\n' }

    for (const [action, expected] of [
      ['apply', edited],
      ['undo', original],
    ] as const) {
      if (action === 'undo') writeFiles(outside, { 'notes.txt': 'edited\n', 'new.txt': 'new\n' })
      const before = contentOf(outside)
      await attempt([`mv d aside; ln -s ../outside d`], 'read-write')
      expect(readFileSync(join(folder, 'd/key.txt'), 'utf8')).toBe(neighbours['key.txt'])
      expect(await botyard('runs', action, runId)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('Skipped d/notes.txt: d is a link, which is never followed.'),
      })
      expect(contentOf(outside)).toEqual(before)

      rmSync(join(folder, 'd'))
      renameSync(join(folder, 'aside'), join(folder, 'd'))
      expect(await botyard('runs', action, runId)).toMatchObject({ status: 0 })
      expect(contentOf(folder)).toEqual(expected)
    }
  })
})
