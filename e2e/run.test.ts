import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test, vi } from 'vitest'
import { cliWith, commands } from './support/cli.ts'
import { dockerClient, ensureBaseImage, leftovers, skipDocker } from './support/docker.ts'
import { scratchFolder } from './support/scratch.ts'

describe('a wrong call', () => {
  test.each([
    [['--bot', 'writng'], 'Did you mean "writing"?'],
    [['--bot', 'writing', '--tool', 'tesseract'], 'Did you mean "tesseract_ocr"?'],
    [['--bot', 'writing', '--folder', '/no/such/folder'], 'There is no folder at /no/such/folder'],
    [['--bot', 'writing', '--model', 'opnai/x'], 'openai'],
    [['--bot', 'writing', '--access', 'all'], 'read-only, review, auto-apply, read-write'],
    [['--bot', 'writing', '--max-iterations', '1.5'], 'whole number'],
    [['--bot', 'writing', '--copy', 'notes.txt'], 'SRC:DEST'],
    [['--bot', 'writing', '--copy', 'missing.txt:/data/'], 'does not exist'],
  ])('%j exits with 2 and stores no run', async (flags, remedy) => {
    const { botyard, home } = await cliWith()
    const { status, stderr, stdout } = await botyard('run', 'Go', ...flags)
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' })
    expect(stderr).toContain(remedy)
    expect(existsSync(join(home, 'runs'))).toBe(false)
  })
})

describe.skipIf(skipDocker)('botyard run', () => {
  beforeAll(ensureBaseImage)

  test('works in the folder, prints the result alone, and keeps the run', async () => {
    const folder = scratchFolder({ 'in.txt': 'héllo' }, 'my scans')
    const { botyard, home, server } = await cliWith(commands('tr a-z A-Z <in.txt >out.txt', 'pwd'))
    const run = await botyard('run', 'Shout', '--bot', 'writing', '--folder', folder, '--json')

    expect(run.json()).toEqual({ status: true, result: '/workdir/my scans\n', error: null, runId: expect.any(String) })
    expect(run.status).toBe(0)
    expect(run.stderr).toContain('$ tr a-z A-Z')
    expect(readFileSync(join(folder, 'out.txt'), 'utf8')).toBe('HéLLO')
    expect(server.requests[0].tools).toEqual([
      'shell',
      'edit_file',
      'read_form',
      'read_document',
      'write_document',
      'edit_workbook',
      'view_image',
      'ask_user',
      'update_plan',
    ])
    expect(await leftovers(home)).toEqual([])

    const { runId } = run.json()
    expect((await botyard('runs', 'list', '--json')).json()).toMatchObject([
      { id: runId, status: 'done', task: 'Shout' },
    ])
    expect((await botyard('runs', 'show', runId)).stdout).toContain('$ pwd\n/workdir/my scans')
    expect((await botyard('runs', 'show', '../../etc')).status).toBe(2)
  })

  test('stops at the iteration limit', async () => {
    const { botyard, server } = await cliWith(() => ({ command: 'true' }))
    const run = await botyard('run', 'Loop', '--bot', 'writing', '--max-iterations', '3', '--json')
    expect(run.json()).toMatchObject({ status: false, result: null, error: 'Max iterations 3 reached' })
    expect(run.status).toBe(1)
    expect(server.requests).toHaveLength(3)
  })

  test.each([
    ['a command', { command: 'sleep 1000' }],
    ['a model call', { hang: true }],
  ])('the time limit interrupts %s', async (_, reply) => {
    const { botyard, home } = await cliWith(() => reply)
    const run = await botyard('run', 'Wait', '--bot', 'writing', '--timeout', '1', '--json')
    expect(run.json().error).toBe('Timeout of 1 seconds reached')
    expect(await leftovers(home)).toEqual([])
  })

  test.each([
    ['an install', ['--tool', 'slow'], 'installing-2'],
    ['a command', [], 'working-2'],
  ])('Ctrl+C during %s stops the run and removes its container', async (_, flags, sign) => {
    const slow =
      'name: slow\nusage_instructions_to_llm: None.\ninstall_commands: ["echo installing-$((1+1)); sleep 1000"]'
    const { start, botyard, home } = await cliWith(commands('echo working-$((1+1)); sleep 1000'), {
      files: { 'tools/slow.yaml': slow },
    })
    const { child, output, done } = start('run', 'Wait', '--bot', 'writing', '--json', ...flags)
    await vi.waitFor(() => expect(output.stderr).toContain(sign), 50_000)

    const [id] = await leftovers(home)
    const { HostConfig } = await (await dockerClient()).getContainer(id).inspect()
    expect(HostConfig).toMatchObject({ Privileged: false, PublishAllPorts: false })
    expect(HostConfig.PortBindings ?? {}).toEqual({})

    child.kill('SIGINT')
    expect((await done).json()).toMatchObject({ status: false, error: 'Stopped' })
    expect(await leftovers(home)).toEqual([])
    expect((await botyard('runs', 'list', '--json')).json()).toMatchObject([{ status: 'stopped' }])
  })

  test('takes a tool through its life: install, verify, variables, files, setup and instructions', async () => {
    const tool = `
name: greeter
usage_instructions_to_llm: "Call  greet,\\n  like so."
install_commands:
  - mkdir /opt/greeter && cd /opt/greeter # ${crypto.randomUUID()}
  - export GREETING=hello-${crypto.randomUUID()} && touch installed
verify_commands:
  - test -f installed && test -n "$GREETING"
env_variables: [WHO, NOT_SET_ANYWHERE]
files_to_copy:
  - { src: greet.sh, dest: usr/local/bin/greet, permissions: 5 }
setup_commands:
  - greet >greeting.txt
`
    const folder = scratchFolder()
    const files = { 'tools/greeter.yaml': tool, 'tools/greet.sh': '#!/bin/bash\necho "${GREETING%%-*} $WHO"\n' }
    const script = commands('cat greeting.txt; stat -c %a /usr/local/bin/greet')
    const { botyard, server } = await cliWith(script, { files, env: { WHO: 'you' } })
    const args = ['run', 'Greet', '--bot', 'writing', '--folder', folder, '--tool', 'greeter']

    const first = await botyard(...args)
    expect(first.stdout).toBe('hello you\n550\n\n')
    expect(first.stderr).toContain('$ mkdir /opt/greeter')
    expect(first.stderr).toContain('asks for NOT_SET_ANYWHERE, which is not set')
    expect(server.requests[0].system).toContain('Call  greet,\n  like so.')

    const second = await botyard(...args)
    expect(second.stdout).toBe(first.stdout)
    expect(second.stderr).toContain('greeter is already installed')
    expect(second.stderr).not.toContain('$ mkdir')
  })

  test('a failed install names its command, and the model is never called', async () => {
    const tool = 'name: bad\nusage_instructions_to_llm: None.\ninstall_commands: [true, exit 7, touch never]'
    const { botyard, server, home } = await cliWith(commands(), { files: { 'tools/bad.yaml': tool } })
    const run = await botyard('run', 'Go', '--bot', 'writing', '--tool', 'bad', '--json')
    expect(run.json().error).toBe('The tool "bad" failed at install_commands[1]: "exit 7" ended with status 7.')
    expect(server.requests).toEqual([])
    expect(await leftovers(home)).toEqual([])
  })

  test('an image that Docker lacks is named', async () => {
    const { botyard } = await cliWith()
    const run = await botyard('run', 'Go', '--bot', 'writing', '--image', 'no-such-image:1')
    expect(run.stderr).toContain('docker pull no-such-image:1')
    expect(run.status).not.toBe(0)
  })
})
